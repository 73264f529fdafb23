"""Other drives, CPUs and caches, and files that go in and out."""

import re
import shutil
import subprocess

import pytest
from linux_guests import TINY, interrupts

from gemflash.guest.kernel import default_kernel
from gemflash.launch.plan import KERNEL_ARGUMENTS
from gemflash.support.paths import CONFIGS

EXAMPLES = CONFIGS / "gem5"
# One program, since each costs seconds on a detailed CPU.
COPY = (
    "exec dd if=/dev/nvme0n1 of=/dev/nvme0n1 bs=8k count=6 seek=6 "
    "iflag=direct oflag=direct conv=notrunc"
)
PATTERN = bytes(range(251)) * 200


@pytest.fixture
def contents(tmp_path):
    image = tmp_path / "contents.img"
    image.write_bytes(PATTERN[: 6 * 8192])
    return image


@pytest.fixture(scope="module")
def examples(boot, tmp_path_factory):
    """Two examples in one run. The second drive gets a file, and is read."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "in/deep").mkdir(parents=True)
    (folder / "in/deep/a b:c").write_bytes(PATTERN * 2)
    (folder / "contents.img").write_bytes(b"\xee" * 8192)
    run = boot(
        "dd if='/tmp/in/deep/a b:c' of=/dev/nvme1n1 bs=8k count=3 oflag=direct"
        "\nhead -qc 8192 /dev/nvme0n1 /dev/nvme1n1 >/both; m5 dumpstats\n"
        ". /in_the_guest.sh; cat /proc/interrupts",
        *(*TINY, "--contents", folder / "contents.img"),
        *("--script", EXAMPLES / "two_drives.py"),
        *("--copy-in", EXAMPLES / "in_the_guest.sh"),
        f"--copy-in={folder}/in:/tmp",
        *(
            f"--copy-out={path}:{folder}/out"
            for path in ("figures", "both", "/tmp/in", "/proc/version", "gone")
        ),
        status=1,
    )
    run.out = folder / "out"
    run.dumps = [
        dict(re.findall(r"^board\.(nvme\S+) +(\S+)", dump, re.M))
        for dump in (run.folder / "stats.txt").read_text().split("Begin S")[1:]
    ]
    return run


def test_files_go_in_and_out(examples):
    assert (examples.out / "in/deep/a b:c").read_bytes() == PATTERN * 2
    assert "10+0 records in" in (examples.out / "figures/64k").read_text()
    assert (examples.out / "version").read_text().startswith("Linux version")
    assert len(list(examples.out.iterdir())) == 4
    assert "--copy-out: '/gone': the guest has no such" in examples.stderr


def test_two_drives_have_their_own_data_and_interrupts(examples):
    both = (examples.out / "both").read_bytes()
    assert both == b"\xee" * 8192 + PATTERN[:8192]
    [[first]] = interrupts(examples, "PCI-MSI", drive=0)
    [[second]] = interrupts(examples, "IO-APIC", drive=1)
    assert first > 20 and second > 3


def test_the_guest_resets_and_dumps_each_drives_statistics(examples):
    def column(name):
        return [int(dump[name]) for dump in examples.dumps]

    # The command's own dump, the example's two, and the one at the end.
    assert column("nvme1.controller.host.writes") == [3, 0, 0, 0]
    assert column("nvme0.controller.host.writes") == [0, 0, 0, 0]
    sizes = column("nvme0.controller.host.bytes_read")[1:]
    assert sizes == [10 * 4096, 10 * 65536, 10 * 65536]
    assert column("nvme0.io_commands")[1:] == [10, 10, 10]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [["--cpu=o3"], ["--cpu=timing", "--ruby"]],
    ids=["o3", "ruby"],
)
def test_data_survives_on_detailed_models(boot, contents, options):
    run = boot(
        COPY, *TINY, "--contents", contents, "--write-through", *options
    )
    assert contents.read_bytes() == PATTERN[: 6 * 8192] * 2
    assert run.result["requests"]["writes"] == 6
    config = (run.folder / "config.ini").read_text()
    assert ("RubySystem" in config) == ("--ruby" in options)
    assert ("BaseO3CPU" in config) == ("--cpu=o3" in options)


@pytest.mark.slow
def test_the_root_on_the_drive(boot, disk, tmp_path):
    image = shutil.copy(disk, tmp_path / "root.img")
    (tmp_path / "note").write_text("copied in\n")
    options = [
        *("--drive=reference", "--contents", image, "--root"),
        *("--copy-in", tmp_path / "note"),
    ]
    run = boot("cat /mark /note >/both; exec cat /both", *options)
    assert run.output == "my own disk\ncopied in\n"
    assert run.result["requests"]["reads"] > 0
    assert image.read_bytes() == disk.read_bytes()
    boot("echo written through >/mark", *options, "--write-through")
    checker = shutil.which("e2fsck") or "/sbin/e2fsck"
    assert subprocess.run([checker, "-fn", image]).returncode == 0
    assert b"written through\n" in image.read_bytes()
    assert b"written through\n" not in disk.read_bytes()


@pytest.mark.slow
def test_example_boots_from_an_aged_drive(
    gemflash, command, disk, tmp_path, read_stats
):
    drive, aged = tmp_path / "small.toml", tmp_path / "aged"
    drive.write_text(
        'extends = "reference"\n'
        "[geometry]\nchannels = 1\nways = 2\nblocks = 64\npages = 32\n"
        "[ftl]\nover_provisioning = 0.2\n"
    )
    status, _, _ = command(
        *("run", "--drive", drive, "--precondition=steady", "--rw=randwrite"),
        *("--requests=1000", "--save-image", aged),
    )
    assert status == 0
    words = [word for word in KERNEL_ARGUMENTS if "rootfstype" not in word]
    # This CPU does not stall, so a false lpj has to shorten the busy waits.
    words += ["lpj=30000", "noapictimer", "init=/bin/init", 'first="m5 exit"']
    done = gemflash(
        *("gem5", "-d", tmp_path, EXAMPLES / "root_on_drive.py"),
        *(default_kernel(), disk, "--drive", drive, "--image", aged),
        *("--append", " ".join(words)),
    )
    assert done.returncode == 0, done.stderr
    assert "start: image" in done.stdout
    stats = read_stats(tmp_path)
    # The init's 37, and whatever of its programs was not yet in memory.
    assert int(stats["board.nvme0.controller.host.reads"]) >= 37
    assert int(stats["board.processor.switch.core.commitStats0.numInsts"]) > 0


@pytest.mark.slow
def test_a_large_drive_starts_from_its_cached_steady_state(boot):
    # Just past the size at which the state is kept.
    options = [
        *("--drive=reference", "--precondition=steady"),
        "--set=geometry.blocks=256",
    ]
    run = boot(
        "exec dd if=/dev/zero of=/dev/nvme0n1 bs=4M count=4 oflag=direct",
        *options,
    )
    assert re.search(
        r"^image=.*/steady-\w+/image$",
        (run.folder / "config.ini").read_text(),
        re.M,
    )
    assert run.result["precondition"] == "steady"
    # A filled drive would take a gigabyte before it collected.
    assert run.result["stats"]["ftl"]["moved_units"] > 0
    assert any("not the steady state" in one for one in run.result["warnings"])
