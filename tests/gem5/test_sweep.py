"""Sweeps whose points run in gem5."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("needs_gem5")

SMALL = ("--drive", "reference", "--set", "geometry.ways=1")


def test_a_job_gives_the_same_in_both_hosts(command, tmp_path):
    def figures(*host):
        status, out, errors = command(
            *("sweep", *SMALL, "--rw", "randrw", "--requests", 500, "--json"),
            *("--vary", "iodepth=1,16", "--outdir", tmp_path, *host),
        )
        assert (status, "already" in errors) == (0, False), errors
        fields = ("point", "latency_us", "iops", "waf", "workload")
        return [[each[name] for name in fields] for each in json.loads(out)]

    assert figures("--in-gem5") == figures()
    assert len(list(tmp_path.glob("m5out/*/config.ini"))) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--seeds 2 --in-gem5 --trace web", "one synthetic job"),
        ("--vary cpu=atomic,z80 -- true", "invalid choice: 'z80'"),
        ("--vary kernel=none -- true", "none: cannot open"),
    ],
)
def test_mistakes_stop_it_before_gem5_starts(command, words, message):
    status, _, errors = command("sweep", *words.split())
    assert (status, message in errors) == (2, True)


@pytest.mark.slow
def test_a_guest_sees_its_variables_as_text(command, tmp_path):
    status, out, errors = command(
        *("sweep", *SMALL, "--json", "--outdir", tmp_path),
        *("--vary", "count=3,x; true", "--"),
        'echo "[$count]"; dd if=/dev/nvme0n1 of=/dev/null bs=64k '
        'iflag=direct count="$count"',
    )
    [result] = json.loads(out)
    assert result["requests"]["bytes_read"] == 3 << 16
    assert "[3]" in result["guest"]["output"]
    assert (status, "[x; true]" in errors) == (1, True)
    assert "the command ended with status 1" in errors
