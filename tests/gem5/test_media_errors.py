"""Linux meets a page that the drive cannot correct."""

import json
import re

import pytest

# Ten years have ruined what the drive held, but new data reads well.
WORN = [
    *("--set=geometry.blocks=64", "--set=wear.pe_cycles=3000"),
    *("--set=wear.retention=10y", "--set=retry.levels=2"),
    *("--set=reclaim.retries=0", "--set=buffer.policy=uncached"),
]
SCRIPT = """
page="bs=4k count=1 status=none"
nvme smart-log /dev/nvme0 | grep media_errors
dd if=/dev/nvme0n1 of=/dev/null skip=1000 iflag=direct $page; echo "read: $?"
nvme smart-log /dev/nvme0 | grep media_errors
dd if=/dev/nvme0n1 of=/dev/null skip=2000 $page
dmesg | grep 'sector 8000'
dd if=/bin/fio of=/dev/nvme0n1 seek=1000 oflag=direct $page
dd if=/dev/nvme0n1 skip=1000 iflag=direct $page | md5sum
dd if=/bin/fio $page | md5sum
"""


@pytest.mark.slow
def test_linux_gets_an_error_and_carries_on(needs_gem5, gemflash, tmp_path):
    done = gemflash(
        *("linux", "--json", "--verify", "--outdir", tmp_path, *WORN),
        *("--", SCRIPT),
    )
    assert done.returncode == 0, done.stderr
    output = (tmp_path / "guest.out").read_text()
    # Linux tells a direct read ENODATA, and one through its page cache EIO.
    direct, cached = (tmp_path / "guest.err").read_text().splitlines()
    assert direct.endswith("No data available")
    assert cached.endswith("Input/output error")
    assert "read: 1" in output
    assert "critical medium error" in output
    before, after = map(int, re.findall(r"media_errors\s*: (\d+)", output))
    assert after == before + 1
    rewritten, original = re.findall(r"^([0-9a-f]{32}) ", output, re.M)
    assert rewritten == original
    result = json.loads(done.stdout)
    assert result["requests"]["failed"] >= 2
    assert result["stats"]["ecc"]["retries"] >= 2
