"""Linux on the Arm and RISC-V boards. Each guest takes minutes to make."""

import re

import pytest
from linux_guests import (
    FIO,
    ROUND_TRIP,
    TINY,
    check_fio_verified,
    copied_intact,
    interrupts,
)

from gemflash.guest.isa import ISAS
from gemflash.guest.kernel import default_kernel
from gemflash.guest.loader import default_loader
from gemflash.support.paths import CONFIGS

pytestmark = pytest.mark.slow
# How /proc/interrupts names the drive's, by default.
CHIPS = {"arm": "MSI", "riscv": "SiFive PLIC"}
READ = "dd if=/dev/nvme0n1 of=/dev/null bs=8k count=10 iflag=direct"


@pytest.fixture(scope="module", params=["arm", "riscv"])
def isa(request, needs_isa):
    needs_isa(request.param)
    return request.param


@pytest.fixture(scope="module")
def everyday(boot, isa):
    return boot(
        ROUND_TRIP
        + f"{FIO} --rw=randwrite --bs=16k --ioengine=libaio --iodepth=4 "
        "--size=128k --verify=crc32c --verify_state_save=0\n"
        "nvme list; blkzone -V; mkfs.btrfs -V\n"
        "cat /proc/interrupts; uname -m; dmesg; exit 7",
        *(*TINY, "--isa", isa),
        status=7,
    )


def test_files_survive_collection(everyday, isa):
    assert f"\n{ISAS[isa].triplet.partition('-')[0]}\n" in everyday.output
    assert copied_intact(everyday, isa)
    assert everyday.result["stats"]["ftl"]["moved_units"] > 0


def test_fio_verifies_its_writes(everyday):
    check_fio_verified(everyday)


def test_interrupts_deliver_every_completion(everyday, isa):
    [[count]] = interrupts(everyday, CHIPS[isa])
    assert count > 8
    assert not re.search("nvme.*(timeout|completion polled)", everyday.output)
    kind = everyday.result["drive"]["nvme"]["interrupts"]
    assert kind == {"arm": "msix", "riscv": "intx"}[isa]


def test_copies_and_checkpoints(boot, isa, tmp_path):
    data = bytes(range(256)) * 96
    (tmp_path / "in").write_bytes(data)
    options = [*TINY, "--isa", isa]
    went_on = boot(
        "dd if=in of=/dev/nvme0n1 bs=8k oflag=direct; m5 checkpoint\n"
        "m5 resetstats; dd if=/dev/nvme0n1 of=back bs=8k count=3 iflag=direct",
        *(*options, "--copy-in", tmp_path / "in"),
        *("--checkpoint", tmp_path / "saved"),
    )
    restore = ["--restore", tmp_path / "saved"]
    restored = boot(None, *options, *restore, f"--copy-out=back:{tmp_path}")
    assert (tmp_path / "back").read_bytes() == data
    assert restored.result["latency_us"] == went_on.result["latency_us"]
    assert "another --isa" in boot(None, *TINY, *restore, status=2).stderr


def test_two_cores_and_two_drives_and_a_disk(boot, disk_for, isa):
    run = boot(
        f"taskset 1 {READ} & taskset 2 {READ.replace('nvme0', 'nvme1')}\n"
        "wait; cat /mark /proc/interrupts",
        *(*TINY, "--isa", isa, "--cpu=timing", "--cores=2"),
        *("--disk", disk_for(isa)),
        *("--script", CONFIGS / "gem5/two_drives.py"),
    )
    assert run.output.startswith("my own disk\n")
    assert run.result["requests"]["reads"] == 10
    first = interrupts(run, CHIPS[isa])
    # The second drive asks for INTx, and so has one queue.
    [second] = interrupts(run, "(?:GIC|SiFive)", drive=1)
    assert len(first) == {"arm": 2, "riscv": 1}[isa]
    assert sum(first[0]) >= 10 and sum(second) >= 10


def test_a_panic_ends_the_run(boot, isa):
    run = boot("echo c >/proc/sysrq-trigger", *TINY, "--isa", isa, status=1)
    assert "kernel panicked" in run.stderr
    assert "not syncing: sysrq triggered crash" in run.stderr


def test_the_guest_says_why_it_gives_up(boot, isa, tmp_path):
    (tmp_path / "zeros").write_bytes(bytes(4096))
    root = ["--root", "--contents", tmp_path / "zeros"]
    run = boot("true", *TINY, "--isa", isa, *root, status=1)
    assert "gemflash: the drive has no file system with /bin/sh" in run.stderr


def test_the_example_on_a_standard_board(
    gemflash, disk_for, isa, tmp_path, read_stats
):
    guest = ISAS[isa]
    done = gemflash(
        *("gem5", "-d", tmp_path, CONFIGS / "gem5/arm_or_riscv.py", isa),
        *(default_kernel(guest), default_loader(guest), disk_for(isa)),
        *("--append", "init=/bin/init loglevel=5 rodata=off"),
    )
    assert done.returncode == 0, done.stderr
    assert read_stats(tmp_path)["board.nvme0.controller.host.reads"] == "37"
