"""wd-zn540-zoned, against the measurements of the real drive."""

import csv
from pathlib import Path
from statistics import median

import pytest

from gemflash import Drive, Job

DATA = Path(__file__).resolve().parents[3] / "shared/hardware/wd-zn540-zoned"
BLOCK, ZONE, BLOCKS = 4096, 2**31, 275_712

pytestmark = pytest.mark.skipif(
    not DATA.is_dir(), reason="../shared/hardware is absent"
)


def rows(name):
    return list(csv.DictReader((DATA / f"{name}.csv").read_text().split()))


def drive(start="empty"):
    return Drive("wd-zn540-zoned", precondition=start, seed=7)


def write_errors():
    for row in rows("append_write_grid"):
        size = int(row["block_size_bytes"])
        job = Job(
            **{"rw": "write", "zonemode": "zbd", "bs": size, "size": "50z"},
            **{"numjobs": row["zones"], "offset_increment": "50z"},
            iodepth=row["queue_depth"],
            zone_append=row["operation"] == "append",
        )
        result = drive().run(job, warmup="20ms", requests=2**28 // size)
        yield result.iops / float(row["iops"]) - 1


def read_errors():
    for row in rows("reads_beside_writes"):
        shared = {"zonemode": "zbd", "size": "400z", "time_based": True}
        shared |= {"runtime": "300ms"}
        rate = f"{row['write_limit_mib_s_per_job']}m"
        jobs = [
            Job(rw="randread", bs="4k", iodepth=row["read_depth"], **shared),
            Job(rw="write", bs="128k", rate=rate, offset="400z", **shared),
        ]
        result = drive("fill").run(jobs, warmup="50ms")
        yield result.jobs[0]["iops"] / float(row["read_iops"]) - 1


def management_errors():
    for row in rows("reset_finish"):
        size = int(row["blocks_written"]) * BLOCK
        with drive().open() as one:
            for at in range(0, size, 2**29):
                one.submit("write", at, min(2**29, size - at))
                one.wait()
            one.advance("1s")
            for op in reversed(row["command"].split("_after_")):
                one.submit(op)
                done = one.wait()
        # The mean of an empty zone's resets has some that took no time.
        yield done.latency_us / float(row["mean_us" if size else "p50_us"]) - 1


def test_it_has_the_real_drives_zones():
    zones = drive().describe()["zones"]
    assert (zones["count"], zones["size_bytes"]) == (904, ZONE)
    assert zones["capacity_bytes"] == BLOCKS * BLOCK


def test_writes_and_appends():
    assert median(map(abs, write_errors())) < 0.05


def test_reads_beside_writes():
    assert median(map(abs, read_errors())) < 0.10


def test_resets_and_finishes():
    assert max(map(abs, management_errors())) < 0.15
