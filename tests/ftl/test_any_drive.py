"""No wrong read, lost request or stall, on any drive that is accepted.

Verify mode raises on a wrong read, and a stall raises too.
"""

from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from small_drives import (
    each_ftl,
    ftl_name,
    least_spare,
    maybe_striped,
    mixed_jobs,
    random_settings,
    small,
    writes,
)

from gemflash import Drive, Job
from gemflash.support.native import core


def run_random_drive(ftl, seed, requests, *sizes, **kinds):
    rng = Random(seed)
    changes = maybe_striped(seed, random_settings(rng, **kinds), ftl)
    drive = Drive(
        "reference",
        changes | ftl,
        precondition=rng.choice(["empty", "fill", "steady", "workload"]),
        seed=seed,
        verify=True,
    )
    result = drive.run(mixed_jobs(rng, requests, *sizes), requests=requests)
    assert result.requests.submitted == result.requests.completed == requests
    assert sum(result.breakdown_us.values()) == pytest.approx(
        result.latency_us.mean
    )
    assert result.stats.ftl.valid_units <= (
        drive.facts["mapped_bytes"] // drive.facts["unit_bytes"]
    )
    return result


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=250)
@given(seed=st.integers(0, 2**32))
# A trimmed write reaches a log block after the write that replaced it.
@example(seed=4096)
def test_healthy_drives_serve_every_request(ftl, seed):
    assert run_random_drive(ftl, seed, 3000).requests.failed == 0


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=150)
@given(seed=st.integers(0, 2**32))
def test_failing_drives_fail_requests_only_once_read_only(ftl, seed):
    result = run_random_drive(ftl, seed, 3000, failures=True)
    ftl = result.stats.ftl
    assert (
        ftl.read_only or ftl.dead_die_operations or not result.requests.failed
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200))
def test_a_million_requests(seed):
    mostly_small = "512/70:1536/15:4k/13:9k/2"
    result = run_random_drive({}, seed, 1_000_000, mostly_small)
    assert result.requests.failed == 0


@pytest.mark.slow
@pytest.mark.parametrize("ftl", each_ftl()[1:], ids=ftl_name)
@pytest.mark.parametrize("seed", range(40))
def test_long_runs_of_the_other_ftls(ftl, seed):
    assert run_random_drive(ftl, seed, 50_000).requests.failed == 0


@pytest.mark.parametrize("victims", core.victim_policies())
@pytest.mark.parametrize("allocation", core.allocation_policies())
@pytest.mark.parametrize("scheduler", core.scheduling_policies())
def test_every_policy_works_with_the_least_spare(
    victims, allocation, scheduler
):
    changes = {
        "geometry.dies": 3,
        "geometry.planes": 2,
        "geometry.blocks": 8,
        "ftl.gc": victims,
        "ftl.allocation": allocation,
        "channel.scheduler": scheduler,
    }
    changes["ftl.over_provisioning"] = least_spare(
        small(changes | {"ftl.over_provisioning": 1}).settings
    )
    drive = small(changes)
    result = drive.run(Job(rw="randrw", iodepth=9, requests=2000))
    assert result.requests.completed == 2000
    assert result.stats.ftl.collections > 0
    assert result.stats.ftl.valid_units == drive.capacity // 4096


def test_one_die_of_64_blocks_with_7_percent_spare_finishes():
    drive = small(
        {"geometry.blocks": 64, "ftl.over_provisioning": 0.07},
        precondition="steady",
    )
    assert drive.run(writes(5000, iodepth=32)).requests.completed == 5000


@settings(max_examples=120)
@given(seed=st.integers(0, 2**32))
def test_reads_by_sector_and_by_map_entry_give_the_right_data(seed):
    narrow = {"buffer.read_by_sector": True, "ftl.map_caching": "entries"}
    assert run_random_drive(narrow, seed, 2000).requests.failed == 0
