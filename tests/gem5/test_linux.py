"""Linux's own nvme driver on the drive, in as few runs as will do."""

import json
import re
import shutil

import pytest
from linux_guests import (
    FIO,
    ROUND_TRIP,
    TINY,
    check_fio_verified,
    copied_intact,
    fio_reports,
    interrupts,
    tracks_in,
)

from gemflash.guest.kernel import default_kernel
from gemflash.support.paths import CONFIGS


@pytest.fixture(scope="module")
def everyday(boot):
    return boot(
        ROUND_TRIP
        + f"{FIO} --rw=randwrite --bs=16k --ioengine=libaio --iodepth=4 "
        "--size=128k --verify=crc32c --verify_state_save=0\n"
        "cat /proc/interrupts; dmesg | grep nvme\n"
        "sleep 1000 &\n"
        "echo 'to $stderr' >&2; printf unfinished; exit 7",
        *TINY,
        status=7,
    )


def test_files_survive_collection(everyday):
    assert copied_intact(everyday)
    assert everyday.result["waf"] > 1
    assert everyday.result["stats"]["ftl"]["moved_units"] > 0


def test_fio_verifies_its_writes(everyday):
    check_fio_verified(everyday)


def test_msix_delivers_every_completion(everyday):
    [[count]] = interrupts(everyday, "PCI-MSI")
    assert count > 8
    assert "1/0/0 default/read/poll queues" in everyday.output
    assert not re.search("timeout|completion polled", everyday.output)


def test_output_passes_through(everyday):
    assert everyday.output.endswith("\nunfinished")
    assert (everyday.folder / "guest.err").read_text().endswith("to $stderr\n")
    assert "unfinished" in everyday.stderr and "to $stderr" in everyday.stderr


def test_the_request_log_replays_standalone(everyday, command):
    log = everyday.folder / "requests.csv"
    status, out, _ = command("run", *TINY, "--trace", log, "--json")
    assert status == 0
    replayed, booted = json.loads(out)["requests"], everyday.result["requests"]
    assert replayed["bytes_written"] == booted["bytes_written"] > 0


def test_stats_txt_agrees_with_the_result(everyday, read_stats):
    stats = read_stats(everyday.folder)
    writes = int(stats["board.nvme0.controller.host.writes"])
    assert writes == everyday.result["requests"]["writes"] > 8


def test_a_timeline_shows_the_commands_requests(boot, tmp_path):
    boot(
        "exec dd if=/dev/nvme0n1 of=/dev/null bs=8k count=5 iflag=direct",
        *("--drive=reference", "--timeline", tmp_path / "run.json"),
    )
    tracks = tracks_in(tmp_path / "run.json")
    assert [one["args"]["offset"] for one in tracks["host"]] == [
        8192 * n for n in range(5)
    ]
    reads = [
        one
        for name, slices in tracks.items()
        for one in slices
        if name.startswith("die") and one["name"] == "read (host)"
    ]
    assert sorted(one["ts"] for one in reads) == [
        one["ts"] for one in tracks["host"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("isa", ["x86", "arm", "riscv"])
def test_t_read_reaches_the_guest(boot, needs_isa, isa):
    needs_isa(isa)

    def median_us(t_read):
        run = boot(
            f"{FIO} --rw=randread --bs=8k --size=16m --number_ios=30",
            *("--drive=reference", f"--set=nand.t_read={t_read}us"),
            f"--isa={isa}",
        )
        [[job]] = fio_reports(run)
        print(t_read, job["read"]["clat_ns"], run.result["latency_us"])
        return job["read"]["clat_ns"]["min"] / 1000

    usual = median_us(75)
    # 75 us and 8 KiB at 333 MB/s, then Linux's own time.
    assert 99.6 < usual < 130
    assert median_us(475) - usual == pytest.approx(400, abs=1)


@pytest.mark.slow
def test_intx_on_the_timing_cpu(boot):
    run = boot(
        ROUND_TRIP + "cat /proc/interrupts",
        *(*TINY, "--cpu=timing", "--set=nvme.interrupts=intx"),
        "--set=channel.status=ics",
    )
    assert copied_intact(run)
    [[count]] = interrupts(run, "IO-APIC")
    assert count > 8


@pytest.mark.slow
def test_a_queue_for_each_core(boot):
    read = "dd if=/dev/nvme0n1 of=/dev/null bs=8k count=10 iflag=direct"
    run = boot(
        f"taskset 1 {read} & taskset 2 {read}; wait; cat /proc/interrupts",
        *("--cpu=timing", "--cores=2", "--set=channel.status=wocs"),
    )
    first, second = interrupts(run, "PCI-MSI")
    assert first[0] >= 10 and second[1] >= 10
    assert first[1] == second[0] == 0
    assert run.result["requests"]["reads"] == 20


@pytest.mark.slow
def test_nvme_cli(boot):
    run = boot(
        "set -e; nvme id-ns /dev/nvme0n1; nvme smart-log -o json /dev/nvme0",
        "--drive=reference",
    )
    sectors = int(re.search(r"nsze *: (\w+)", run.output)[1], 16)
    assert sectors * 512 == pytest.approx(2**39 / 1.07, rel=1e-4)
    assert re.search(r"media_errors\W+0", run.output)


@pytest.mark.slow
def test_panic_ends_the_run(boot):
    run = boot("echo c >/proc/sysrq-trigger", *TINY, status=1)
    assert "kernel panicked" in run.stderr
    assert "not syncing: sysrq triggered crash" in run.stderr


@pytest.mark.slow
def test_hang_ends_the_run(boot):
    # The boot itself is silent for longer than the limit.
    boot("true", *TINY)
    run = boot(
        "echo '<2>last words' >/dev/kmsg; sleep 10000000",
        *(*TINY, "--stall-limit=15"),
        status=1,
    )
    assert re.search("has hung.*--stall-limit.*last words", run.stderr, re.S)


@pytest.mark.slow
def test_own_kernel_and_disk(boot, disk, tmp_path):
    kernel = shutil.copy(default_kernel(), tmp_path / "my vmlinux")
    before = disk.read_bytes()
    run = boot(
        "cat /mark /proc/cmdline; echo x >/mark; sync; "
        "head -c 8192 /bin/fio >/dev/nvme0n1",
        *(*TINY, "--kernel", kernel, "--disk", disk, "--append", "my=word"),
    )
    assert re.fullmatch("my own disk\n.* my=word\n", run.output)
    assert run.result["requests"]["bytes_written"] == 8192
    assert str(kernel) in (run.folder / "config.ini").read_text()
    assert disk.read_bytes() == before


@pytest.mark.slow
def test_example_on_a_standard_board(gemflash, disk, tmp_path, read_stats):
    done = gemflash(
        *("gem5", "-d", tmp_path, CONFIGS / "gem5/x86_board.py"),
        *(default_kernel(), disk, "--root=/dev/sda", "--append"),
        "init=/bin/init idle=halt noapictimer no_timer_check "
        "tsc_early_khz=3000000 mitigations=off",
    )
    assert done.returncode == 0, done.stderr
    assert read_stats(tmp_path)["board.nvme0.controller.host.reads"] == "37"


@pytest.mark.slow
def test_sustained_writes_are_even_on_a_shrunken_default_drive(boot):
    run = boot(
        f"{FIO} --rw=randwrite --bs=4k --ioengine=libaio --iodepth=32 "
        "--norandommap --number_ios=12000",
        *("--shrink", 32, "--precondition", "steady"),
    )
    [[job]] = fio_reports(run)
    assert job["write"]["lat_ns"]["max"] < 20e6
    assert run.result["breakdown_us"]["pacing"] > 100
    assert run.result["waf"] > 5
