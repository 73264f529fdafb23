"""Trims take time, and a long one does what its units' trims would."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import small, writes

from gemflash import Drive, Job

TIMED = {"firmware.trim_latency": "30us", "firmware.trim_time": "512ms"}


def test_a_trim_takes_its_latency_and_its_share_of_a_gib():
    result = small(TIMED).run(Job(rw="trim", bs="1m", requests=1))
    assert result.latency_us.mean == pytest.approx(30 + 500)


def test_trims_go_one_at_a_time_and_are_named_as_the_limit():
    result = small(TIMED).run(
        Job(rw="randtrim", bs="1m", iodepth=8, requests=80)
    )
    assert result.iops == pytest.approx(1e6 / 530)
    assert result.bottleneck.part == "trims"


def test_a_terabyte_is_trimmed_by_ranges():
    drive = Drive()
    jobs = [
        writes(5000, iodepth=32, end_fsync=True),
        Job(rw="trim", bs="1g", size="957g", stonewall=True),
        Job(rw="randread", size="957g", requests=500, stonewall=True),
    ]
    result = drive.run(jobs)
    assert result.stats.ftl.valid_units == drive.capacity // 4096 - 957 * 2**18
    assert result.requests.unmapped_reads == 500


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_long_trims_free_just_their_units(seed):
    rng = Random(seed)
    dies = rng.choice([1, 0])
    changes = {
        "geometry.channels": 3,
        "geometry.planes": 2,
        "geometry.blocks": 12,
        "geometry.pages": 1024,
        "ftl.over_provisioning": 0.7,
        "ftl.stripe_dies": dies,
        "ftl.parity": int(not dies and rng.random() < 0.5),
        "ftl.mapping": rng.choice(["page", "demand"]),
        "ftl.allocation_order": "".join(rng.sample("CWDP", 4)),
        "ftl.steady_passes": 1,
        "buffer.size": rng.choice([0, "64KiB"]),
    }
    drive = small(changes, precondition=rng.choice(["fill", "steady"]))
    units = drive.capacity // 4096
    mapped, jobs = set(range(units)), []
    for _ in range(6):
        rw = rng.choice(["write", "trim"])
        count = rng.randint(1, 90 if rw == "write" else units // 2)
        first = rng.randint(0, units - count)
        span = {"offset": first * 4096, "size": count * 4096}
        jobs.append(Job(rw=rw, bs=count * 4096, stonewall=True, **span))
        touched = set(range(first, first + count))
        mapped = mapped | touched if rw == "write" else mapped - touched
    map_pages = drive.facts["mapped_bytes"] // 4096 - units
    assert drive.run(jobs).stats.ftl.valid_units == len(mapped) + map_pages
    # The oracle judges the reads, and collection the groups' counts.
    churn = Job(
        rw="randrw", bs="64k", iodepth=4, requests=1500, stonewall=True
    )
    assert drive.run([*jobs, churn]).requests.failed == 0
