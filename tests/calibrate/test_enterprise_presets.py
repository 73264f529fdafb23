"""Five presets, against the SSD-iq study's measurements of their drives."""

import csv
from pathlib import Path
from statistics import median

import pytest

from gemflash import Drive, Job

HARDWARE = Path(__file__).resolve().parents[3] / "shared" / "hardware"
GIB = {
    "samsung-pm9a3": 894,
    "skhynix-pe8110": 894,
    "solidigm-p5520": 1788,
    "kioxia-cm7r": 3576,
    "micron-7450max": 745,
}
needs_data = pytest.mark.skipif(
    not HARDWARE.is_dir(), reason="../shared/hardware is absent"
)


def rows(preset, name):
    text = (HARDWARE / preset / f"{name}.csv").read_text()
    return list(csv.DictReader(text.splitlines()))


def miss(ours, theirs):
    return abs(ours / float(theirs) - 1)


def distribution(row):
    if row["pattern"] == "zipf":
        return f"zipf:{row['zipf_theta']}"
    if row["pattern"] == "uniform":
        return "random"
    writes, space = (
        round(100 * float(row[f"hot_{kind}_share"]))
        for kind in ("write", "space")
    )
    return f"zoned:{writes}/{space}:{100 - writes}/{100 - space}"


@pytest.mark.parametrize("preset", GIB)
def test_a_preset_has_its_drives_capacity(preset):
    assert Drive(preset).capacity // 2**30 == GIB[preset]


@needs_data
@pytest.mark.slow
def test_steady_writes():
    iops, tails = [], []
    for preset, gib in GIB.items():
        # Not the seed that they were fitted with.
        drive = Drive(preset, precondition="workload", shrink=16, seed=7)
        for row in rows(preset, "write_steady"):
            job = Job(
                rw="randwrite",
                iodepth=128,
                numjobs=4,
                size=f"{100 * int(row['span_gib']) / gib}%",
                random_distribution=distribution(row),
                scatter=1,
                requests=300_000,
            )
            result = drive.run(job, warmup=50_000)
            iops.append(miss(result.iops, row["write_iops"]))
            tails.append(miss(result.latency_us.p99, row["write_p99_us"]))
    assert median(iops) < 0.04
    assert median(tails) < 0.25


@needs_data
@pytest.mark.parametrize("preset", GIB)
def test_reads_beside_writes(preset):
    drive = Drive(preset, precondition="steady", shrink=140, seed=7)
    means, tails = [], []
    for row in rows(preset, "latency_under_writes")[:4]:
        timed = {"iodepth": 64, "runtime": "1s", "time_based": True}
        jobs = [
            Job(rw="randread", rate_iops=5000, **timed),
            Job(
                rw="randwrite",
                rate_iops=row["write_iops"],
                rate_process="poisson",
                **timed,
            ),
        ]
        probe = drive.run(jobs).latency_us.read
        means.append(miss(probe.mean, row["read_mean_us"]))
        tails.append(miss(probe.p99, row["read_p99_us"]))
    # One drive's lightest loads, in short runs.
    assert median(means) < 0.2
    assert median(tails) < 0.2
