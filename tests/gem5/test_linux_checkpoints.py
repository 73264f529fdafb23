"""The checkpoints of `gemflash linux`: the boot's, and a command's."""

import hashlib
import json

import pytest
from linux_guests import TINY

from gemflash.guest.tools import default_tools

BYTES = 128 * 8192
# Each write takes 6 to 23 ms, so the checkpoint comes during the second.
WRITE_AND_SAVE = f"""
echo before
dd if=/bin/fio of=/dev/nvme0n1 bs=256k count={BYTES >> 18} oflag=direct \\
    status=none &
usleep 20000; m5 checkpoint; m5 resetstats; wait
dd if=/dev/nvme0n1 of=/back bs={BYTES} count=1 iflag=direct status=none
while read line; do echo $line; done </proc/interrupts; exit 3
"""


@pytest.fixture(scope="module")
def saved(boot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "100%d"
    run = boot(WRITE_AND_SAVE, *TINY, "--checkpoint", folder, status=3)
    return folder, run


def restore(boot, folder, into, *options):
    run = boot(
        None,
        *(*TINY, "--restore", folder, f"--copy-out=back:{into}", *options),
        status=3,
    )
    written = (default_tools() / "bin/fio").read_bytes()[:BYTES]
    back = (into / "back").read_bytes()
    assert hashlib.md5(back).digest() == hashlib.md5(written).digest()
    return run


def test_restoring_is_the_same_as_going_on(boot, saved, tmp_path):
    folder, went_on = saved
    assert 0 < went_on.result["requests"]["bytes_written"] < BYTES
    assert went_on.result["stats"]["ftl"]["moved_units"] > 0
    run = restore(boot, folder, tmp_path)
    assert "Booting" not in run.stderr
    assert run.output == went_on.output and "before" in run.output
    # Only the drive that went on has stale events, which do nothing.
    run.result["stats"]["host"]["events"] = went_on.result["stats"]["host"][
        "events"
    ]
    assert run.result == went_on.result


@pytest.mark.slow
def test_the_cpu_and_times_may_change(boot, saved, tmp_path):
    folder, went_on = saved
    changes = ["--cpu=timing", "--set=nand.t_prog=1500us"]
    run = restore(boot, folder, tmp_path, *changes)
    assert run.result["seconds"] > 1.3 * went_on.result["seconds"]


@pytest.mark.parametrize(
    "option, words",
    [
        ("--set=geometry.blocks=64", "has 48 for geometry.blocks"),
        ("--memory=512MiB", "another --memory"),
        ("--restore=/", "no whole checkpoint"),
    ],
)
def test_what_may_not_change_is_named(boot, saved, option, words):
    run = boot(None, *TINY, "--restore", saved[0], option, status=2)
    assert words in run.stderr


def test_an_unknown_version_is_refused(boot, tmp_path):
    (tmp_path / "gemflash.json").write_text(json.dumps({"version": 2}))
    run = boot(None, *TINY, "--restore", tmp_path, status=2)
    assert "version 2" in run.stderr


@pytest.mark.slow
def test_a_fresh_boot_gives_the_same_results(boot, saved, tmp_path):
    options = [*TINY, "--checkpoint", tmp_path]
    run = boot(WRITE_AND_SAVE, *options, "--fresh-boot", status=3)
    assert "Booting" in run.stderr
    assert (run.output, run.result) == (saved[1].output, saved[1].result)
