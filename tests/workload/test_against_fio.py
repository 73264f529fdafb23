"""Job files, judged by fio itself, which opens only files made here."""

import re
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from fio_jobs import IGNORED, SHAPING, TIMING, random_job
from fio_judge import by_fio, differences, instant_drive

from gemflash import InputError
from gemflash.workload import read_fio
from gemflash.workload.jobs import fio_keys

pytestmark = pytest.mark.skipif(
    not shutil.which("fio"), reason="no fio: install it"
)
# fio mostly sleeps, so several run at once.
AT_ONCE = 4


def verdict(seed, folder, drive):
    text = random_job(Random(seed))
    (own := folder / str(seed)).mkdir()
    try:
        found = differences(text, own, drive)
    except InputError:
        return "we refuse"
    shutil.rmtree(own)
    return (
        "fio refuses" if found is None else (text, found) if found else "same"
    )


@pytest.mark.parametrize(
    "count", [150, pytest.param(2000, marks=pytest.mark.slow)]
)
def test_random_jobs_make_the_io_that_fio_makes(tmp_path, count):
    drive = instant_drive()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        verdicts = list(
            pool.map(lambda n: verdict(n, tmp_path, drive), range(count))
        )
    assert [each for each in verdicts if isinstance(each, tuple)] == []
    print(Counter(verdicts))
    assert verdicts.count("same") > 0.85 * count


@pytest.mark.parametrize(
    "lines",
    [
        "offset=50% size=1% bs=1m",
        "offset=33% size=10% bs=12k number_ios=40",
        "offset=99% bs=256k rw=randread",
        "size=2% io_size=50% bs=128k rw=randread",
        "size=1% numjobs=3 offset_increment=7% bs=1m",
    ],
)
def test_percentages_are_of_the_drive(tmp_path, lines):
    drive = instant_drive()
    with (tmp_path / "disk").open("wb") as disk:
        disk.truncate(drive.capacity)
    text = "\n".join(
        ["[job]", "filename=disk", "files_at=0,0,0", *lines.split(), ""]
    )
    assert differences(text, tmp_path, drive) == {}


@pytest.mark.parametrize("lines", ["rw=read:4k size=1m", "size=1000k bs=64k"])
def test_a_device_goes_on_past_size(tmp_path, lines):
    """A longer file that exists is to fio as a device is."""
    with (tmp_path / "disk").open("wb") as disk:
        disk.truncate(8 << 20)
    text = "\n".join(
        ["[job]", "filename=disk", "raw_device=1", *lines.split(), ""]
    )
    assert differences(text, tmp_path, instant_drive()) == {}


def fios_keys():
    listing = subprocess.check_output(["fio", "--cmdhelp=all"], text=True)
    return set(re.findall(r"^ *([\w-]+) *:", listing, re.MULTILINE))


def test_each_alias_is_fios():
    def meaning(key):
        return subprocess.check_output(["fio", f"--cmdhelp={key}"], text=True)

    for alias, key in fio_keys.ALIASES.items():
        assert "No such command" not in meaning(key)
        assert meaning(alias) == meaning(key)


# Values for the ignored keys that 1 does not suit.
VALUES = {
    **{
        key: values.split()[-1]
        for keys, values in IGNORED.items()
        for key in keys.split("|")
    },
    **{"filename": "f", "directory": ".", "filename_format": "x$filenum"},
    **{
        "clocksource": "gettimeofday",
        "unit_base": "8",
        "percentile_list": "50",
    },
    **{"cpus_allowed": "0", "cpus_allowed_policy": "split", "mem": "mmap"},
    **{
        "buffer_pattern": "0xab",
        "ignore_error": "EIO",
        "dedupe_mode": "repeat",
    },
    **{
        "prioclass": "2",
        "verify_async_cpus": "0",
        "log_compression_cpus": "0",
    },
    **{"verify_offset": "512", "hugepage-size": "2m", "lockmem": "4k"},
    **{"log_entries": "1024", "log_compression": "1m"},
    **{"gtod_cpu": "0", "rate_iops_min": "0", "ioengine": "null"},
}
# These change the machine, need hardware, or would replace the log.
NOT_TRIED = re.compile(
    r"exec_.*|cgroup.*|ioscheduler|[ug]id|numa_.*|write_iolog"
)


def test_no_ignored_key_changes_what_fio_does(tmp_path):
    keys = {
        key: fio_keys.HARMLESS.get(key, [VALUES.get(key, "1")])[0]
        for key in fios_keys()
        if fio_keys.HOST_ONLY.fullmatch(key)
        or key in fio_keys.HARMLESS.keys() | fio_keys.UNENFORCED
    }
    job = (
        "[job]\nioengine=null\nrw=rw\nrwmixread=0\nsize=64k\nfsync=3\n"
        "verify=md5\n"
    )

    def requests(line):
        (own := tmp_path / f"with {line.partition('=')[0]}").mkdir()
        made = by_fio(f"{job}{line}\n", own)
        return made and [each[1:] for each in made]

    lines = [f"{k}={v}" for k, v in keys.items() if not NOT_TRIED.fullmatch(k)]
    usual = requests("")
    with ThreadPoolExecutor(AT_ONCE) as pool:
        found = dict(zip(lines, pool.map(requests, lines), strict=True))
    assert len(lines) > 90
    assert [line for line, made in found.items() if made != usual] == []


def test_the_random_jobs_use_every_key_that_shapes_io(tmp_path):
    used = {
        key
        for seed in range(400)
        for key in re.findall(r"^(\w+)=", random_job(Random(seed)), re.M)
    }
    assert {
        key for keys in SHAPING | TIMING for key in keys.split("|")
    } <= used

    def accepted(key):
        (tmp_path / "a.fio").write_text(f"[job]\n{key}=1\n")
        try:
            return key not in " ".join(read_fio(tmp_path / "a.fio")[0].notes)
        except InputError as error:
            return "not supported, and may change" not in str(error)

    # test_fio_rules.py has these, which the null engine cannot show.
    by_hand = {
        *("name", "startdelay", "stonewall", "iodepth_low", "io_submit_mode"),
        *("read_iolog", "replay_no_stall", "replay_time_scale", "openfiles"),
    }
    # And tests/zones and test_placement.py have these.
    by_hand |= {
        *("zonemode", "zonesize", "zonecapacity", "read_beyond_wp"),
        *("max_open_zones", "job_max_open_zones", "zone_append", "plids"),
        *("zone_reset_threshold", "zone_reset_frequency"),
        *("fdp", "fdp_pli", "fdp_pli_select"),
    }
    canonical = {fio_keys.ALIASES.get(key, key) for key in used | by_hand}
    ours = {
        fio_keys.ALIASES.get(key, key) for key in filter(accepted, fios_keys())
    }
    assert ours - canonical == set()
