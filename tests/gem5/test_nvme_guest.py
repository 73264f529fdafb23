"""The NVMe device as Linux, fio and nvme-cli see it, in few runs."""

import csv
import hashlib
import json
import re
from types import SimpleNamespace

import pytest

from gemflash.guest.tools import default_tools
from gemflash.launch.linux import doubts
from gemflash.support.paths import CONFIGS

pytestmark = pytest.mark.slow

# 12 MiB of flash, aged, so that collection moves data from the first write.
AGED = [
    *("--drive=reference", "--precondition=steady", "--verify"),
    *("--set=geometry.channels=2", "--set=geometry.ways=2"),
    *("--set=geometry.dies=1", "--set=geometry.planes=1"),
    *("--set=geometry.blocks=48", "--set=geometry.pages=8"),
    *("--set=ftl.over_provisioning=0.25", "--set=nvme.namespaces=2"),
    *("--set=wear.pe_cycles=42000", "--set=nand.endurance=100000"),
]
FIO = "fio --thread --output-format=json --percentile_list=50"
VERIFY = (
    f"{FIO} --name=job --direct=1 --rw=randwrite --iodepth=8 --size=512k "
    "--verify=crc32c --verify_state_save=0"
)
READ = "dd if=/dev/nvme0n1 of=/dev/null iflag=direct status=none"
DIGEST = "bs=128k count=4 status=none | md5sum"
SGL_THRESHOLD = "/sys/module/nvme/parameters/sgl_threshold"
DRIVER = "/sys/bus/pci/drivers/nvme"
STEPS = {
    "sizes": "cat /sys/block/nvme0n*/size",
    "prp": f"echo 0 >{SGL_THRESHOLD}; {READ} bs=12k count=1",
    "libaio": f"{VERIFY} --filename=/dev/nvme0n1 --ioengine=libaio --bs=16k",
    "sgl": f"echo 1 >{SGL_THRESHOLD}; {READ} bs=12k count=1",
    "io_uring": f"{VERIFY} --filename=/dev/nvme0n2 --ioengine=io_uring "
    "--bs=32k",
    "id-ctrl": "nvme id-ctrl -o json /dev/nvme0",
    "id-ns": "nvme id-ns -o json /dev/nvme0n2",
    "compare": "nvme compare /dev/nvme0n1 -s 32 -c 0 -z 512 -d /dev/zero "
    "2>&1 || true",
    "error-log": "nvme error-log -e 2 -o json /dev/nvme0",
    "smart-log": "nvme smart-log -o json /dev/nvme0",
    "event": "nvme set-feature /dev/nvme0 -f 11 -v 2",
    "overheat": "nvme set-feature /dev/nvme0 -f 4 -v 300; usleep 1000",
}
UPKEEP = {
    "example": "sh /nvme_features.sh",
    "formatted": f"dd if=/dev/nvme0n2 iflag=direct {DIGEST}",
    "file": "mke2fs -q -t ext4 -O ^has_journal -E nodiscard /dev/nvme0n2\n"
    "mount /dev/nvme0n2 /mnt; dd if=/bin/fio of=/mnt/file bs=1M count=1\n"
    "sync; rm /mnt/file; sync",
    "fstrim": "fstrim /mnt; umount /mnt",
    "reset": "dd if=/bin/fio of=/dev/nvme0n1 bs=128k count=4 oflag=direct &\n"
    "nvme reset /dev/nvme0; kill -0 $!; wait $!",
    "shutdown": f"slot=$(basename {DRIVER}/0*); echo $slot >{DRIVER}/unbind",
    "again": f"echo $slot >{DRIVER}/bind\n"
    "until [ -b /dev/nvme0n2 ]; do usleep 1000; done\n"
    f"dd if=/dev/nvme0n1 iflag=direct {DIGEST}; dmesg | grep nvme",
}


@pytest.fixture(scope="module")
def boot(needs_gem5, gemflash, tmp_path_factory):
    def run(command, *options):
        folder = tmp_path_factory.mktemp("m5out")
        done = gemflash("linux", "--outdir", folder, *options, "--", command)
        assert done.returncode == 0, done.stdout + done.stderr
        assert doubts(folder) == []
        return folder

    return run


def run_steps(boot, steps):
    """Each step's output, and the drive's statistics for that step alone."""
    script = "set -e\n" + "".join(
        f"m5 resetstats; {step}\nm5 dumpstats; echo @@\n"
        for step in steps.values()
    )
    folder = boot(
        script, *AGED, "--copy-in", CONFIGS / "gem5/nvme_features.sh"
    )
    outputs = (folder / "guest.out").read_text().split("@@\n")
    dumps = (folder / "stats.txt").read_text().split("Begin Sim")[1:]
    pattern = re.compile(
        r"^board\.nvme0\.(?:controller\.)?(\S+) +(\d+) ", re.M
    )
    return {
        name: SimpleNamespace(
            output=output,
            stats={key: int(value) for key, value in pattern.findall(dump)},
        )
        for name, output, dump in zip(steps, outputs, dumps, strict=False)
    }


@pytest.fixture(scope="module")
def steps(boot):
    return run_steps(boot, STEPS)


@pytest.fixture(scope="module")
def upkeep(boot):
    return run_steps(boot, UPKEEP)


def test_two_namespaces_share_the_drive(steps):
    first, second = map(int, steps["sizes"].output.split())
    # 12 MiB over 1.25, in whole pages of 16 sectors.
    assert first == second == 1228 // 2 * 16
    assert json.loads(steps["id-ns"].output)["nsze"] == second


def test_each_of_four_cores_has_a_queue_and_a_vector(boot):
    reads = f"for mask in 1 2 4 8; do taskset $mask {READ} bs=8k count=5; done"
    folder = boot(f"{reads}; cat /proc/interrupts", *AGED, "--cores=4")
    pattern = r"^ *\d+: ([\d ]+) PCI-MSI.*nvme0q[1-9]"
    rows = re.findall(pattern, (folder / "guest.out").read_text(), re.M)
    assert len(rows) == 4
    for queue, row in enumerate(rows):
        counts = list(map(int, row.split()))
        assert sum(counts) == counts[queue] >= 5


@pytest.mark.parametrize("engine", ["libaio", "io_uring"])
def test_fio_verifies_through_collection(steps, engine):
    [job] = json.loads(steps[engine].output)["jobs"]
    assert job["error"] == 0
    assert job["write"]["io_kbytes"] == job["read"]["io_kbytes"] == 512
    assert steps[engine].stats["ftl.moved_units"] > 0


def test_linux_uses_both_kinds_of_list(steps):
    # Three pages: two listed PRPs, or one to three descriptors, of which a
    # lone one lies in the command.
    assert steps["prp"].stats["dma_read_bytes"] == 64 + 2 * 8
    assert steps["sgl"].stats["dma_read_bytes"] - 64 in (0, 2 * 16, 3 * 16)


def test_id_ctrl(steps):
    found = json.loads(steps["id-ctrl"].output)
    assert found["mn"].strip() == "gemflash NVMe SSD"
    assert (found["nn"], found["ver"], found["mdts"]) == (2, 0x10400, 7)


def test_a_failed_compare_is_in_the_error_log(steps):
    assert "Compare Failure" in steps["compare"].output
    newest, unused = json.loads(steps["error-log"].output)["errors"]
    assert (newest["error_count"], unused["error_count"]) == (1, 0)
    assert (newest["status_field"] & 0x7FF, newest["lba"]) == (0x285, 32)


def test_smart_log(steps):
    smart = json.loads(steps["smart-log"].output)
    expected = {
        "percent_used": 42,
        "avail_spare": 100,
        "host_write_commands": 512 // 16 + 512 // 32,
        "data_units_written": 3,  # 2048 sectors, in thousands, rounded up
        "num_err_log_entries": 1,
        "media_errors": 0,
    }
    assert {key: int(smart[key]) for key in expected} == expected


def test_linux_hears_an_event_and_asks_for_the_next(steps):
    quiet, hot = (steps[name].stats for name in ("event", "overheat"))
    assert hot["admin_commands"] == quiet["admin_commands"] + 1


def test_coalescing_saves_interrupts(upkeep):
    counts = re.findall(r"(\d+) interrupts", upkeep["example"].output)
    plain, gathered = map(int, counts)
    # The timer may end a first and a last batch.
    assert gathered <= 64 // 8 + 2 < plain / 2


def test_format_changes_and_empties_one_namespace(upkeep):
    assert "block sizes: 512 4096" in upkeep["example"].output
    assert upkeep["example"].stats["ftl.valid_units"] == 1228 // 2
    blank = hashlib.md5(bytes(512 << 10)).hexdigest()
    assert blank in upkeep["formatted"].output


def test_fstrim_frees_a_deleted_files_pages(upkeep):
    before, after = (upkeep[name].stats for name in ("file", "fstrim"))
    # The file had 128 pages, and may share one at each end.
    freed = before["ftl.valid_units"] - after["ftl.valid_units"]
    assert 126 <= freed <= 130


def test_data_outlives_a_reset_under_load_and_a_shutdown(upkeep):
    assert upkeep["reset"].stats["resets"] == 1
    assert upkeep["reset"].stats["host.writes"] >= 4
    assert upkeep["shutdown"].stats["host.flushes"] == 1
    written = (default_tools() / "bin/fio").read_bytes()[: 512 << 10]
    assert hashlib.md5(written).hexdigest() in upkeep["again"].output
    assert upkeep["again"].output.count("1/0/0 default/read/poll") == 3
    assert not re.search(
        "incomplete|error|abort", upkeep["again"].output, re.I
    )


def both_ways(boot, command, folder, job, *drive):
    """One job file in a timing guest and standalone, and the guest's log."""
    text = f"[job]\nfilename=/dev/nvme0n1\ndirect=1\nioengine=libaio\n{job}"
    (folder / "job.fio").write_text(text)
    status, out, _ = command(
        "run", *drive, "--job", folder / "job.fio", "--json"
    )
    assert status == 0
    booted = boot(
        f"cat >/tmp/job.fio <<END\n{text}\nEND\n{FIO} /tmp/job.fio",
        *(*drive, "--cpu=timing", "--log", folder / "requests.csv"),
    )
    [report] = json.loads((booted / "guest.out").read_text())["jobs"]
    return report["read"], json.loads(out)


def test_a_flash_bound_job_runs_as_it_does_standalone(boot, command, tmp_path):
    guest, alone = both_ways(
        *(boot, command, tmp_path),
        "rw=randread\nbs=8k\niodepth=16\nsize=10m",
        *("--drive=reference", "--set=geometry.channels=1"),
        *("--set=geometry.ways=2", "--set=geometry.dies=1"),
    )
    print(f"IOPS: {guest['iops']:.0f} in Linux, {alone['iops']:.0f} alone")
    assert guest["total_ios"] == alone["requests"]["reads"] == 1280
    assert guest["iops"] == pytest.approx(alone["iops"], rel=0.05)


def test_large_reads_fill_a_gen4_link(boot, command, tmp_path):
    guest, alone = both_ways(
        *(boot, command, tmp_path),
        "rw=read\nbs=128k\niodepth=32\nsize=32m",
        "--drive=tlc-nvme",
    )
    # 16 GT/s on four lanes, 128b/130b, and 24 bytes for each packet of 256.
    ceiling = 16e3 * 4 / 8 * 128 / 130 * 256 / 280
    assert guest["total_ios"] == alone["requests"]["reads"] == 256
    # fio's own figure has whole milliseconds, and includes the page faults of
    # its buffers' first use. The last 192 reads come after those.
    with (tmp_path / "requests.csv").open() as log:
        rows = list(csv.DictReader(log))[-192:]
    sent = [int(row["submit_ps"]) for row in rows]
    end = max(int(row["complete_ps"]) for row in rows)
    served = 192 * 128 * 1024 / (end - sent[0]) * 1e6
    # With fio's queue full, each submission means that a read has reached it.
    received = 191 * 128 * 1024 / (sent[-1] - sent[0]) * 1e6
    print(f"MB/s: {received:.0f} received, {served:.0f} served")
    assert 0.9 * ceiling <= served <= ceiling
    assert 0.9 * ceiling <= received
