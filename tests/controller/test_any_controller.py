"""No wrong read, lost request or stall, with any mix of the hardware."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import (
    each_ftl,
    ftl_name,
    maybe_striped,
    mixed_jobs,
    random_hardware,
    random_settings,
)

from gemflash import Drive, InputError, Job
from gemflash.settings.schema import drive_settings


def with_limits(seed, drive):
    """Half get a threshold, uneven erases, other lanes and a tight DRAM."""
    rng = Random(f"limits {seed}")
    if rng.random() < 0.5:
        return drive
    drive = drive | {
        "ftl.gc_threshold": rng.choice([0, 0.3, 0.9]),
        "nand.t_erase_max": rng.choice(["auto", "20ms"]),
        "interconnect.type": rng.choice(["ocp", "axi"]),
    }
    try:
        Drive("reference", drive | {"dram.size": 1})
    except InputError as error:
        taken = sum(map(int, re.findall(r"'s? (\d+)", str(error))))
        drive["dram.size"] = taken + rng.choice([1, 20_000])
    return drive


def run(seed, ftl=(), *, waf=False, failures=False):
    rng = Random(seed)
    drive = random_settings(rng, failures=failures)
    drive |= random_hardware(rng, drive)
    drive.update(ftl)
    drive = maybe_striped(seed, drive, {"ftl.mapping": "waf"} if waf else ftl)
    if waf:
        drive |= {"ftl.mapping": "waf", "ftl.waf": rng.choice([1, 1.3, 5])}
        drive |= {"nand.bad_blocks": 0, "ftl.slc_blocks": 0}
        drive["nand.endurance"] = rng.choice([1, 2, 10**9])
    drive = with_limits(seed, drive)
    start = rng.choice(["fill", "steady"] + ["empty"] * (not waf))
    result = Drive(
        "reference", drive, precondition=start, seed=seed, verify=not waf
    ).run(mixed_jobs(rng, 1500), requests=1500)
    assert result.requests.completed == 1500
    assert sum(result.breakdown_us.values()) == pytest.approx(
        result.latency_us.mean
    )
    for part, share in result.utilisation.items():
        assert 0 <= share <= result.busiest_utilisation[part] + 1e-9 <= 1.001
    stats = result.stats
    assert (
        stats.ecc.uncorrectable_reads
        or stats.ftl.read_only
        or (failures and stats.ftl.dead_die_operations)
        or not result.requests.failed
    )


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), failures=st.booleans())
def test_with_a_map(ftl, seed, failures):
    run(seed, ftl, failures=failures)


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_with_a_factor(seed):
    run(seed, waf=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1500))
def test_many_more(seed):
    run(seed, waf=seed % 5 == 0, failures=seed % 5 == 1)


@pytest.mark.parametrize(
    "key",
    [
        key
        for key, setting in drive_settings().items()
        if (setting.file.parent.name == "controller" or key == "ftl.waf")
        and ".." in setting.range
    ],
)
def test_each_end_of_a_range_runs_or_is_refused(key):
    job = Job(rw="randrw", bs="8k", iodepth=4, requests=40)
    for value in drive_settings()[key].range.split(".."):
        changes = {"geometry.blocks": 64, "wear.pe_cycles": 2000, key: value}
        try:
            result = Drive(None, changes).run(job)
        except InputError:
            continue
        assert result.requests.completed == 40
        assert result.to_json()
