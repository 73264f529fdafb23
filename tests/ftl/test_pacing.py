"""Sustained writes: even, and steady from the first request."""

from functools import cache

import pytest
from small_drives import writes

from gemflash import Drive, Job
from gemflash.workload.jobs.fio import read_fio

# The default drive with half its dies and short blocks, to age quickly.
SHORT_BLOCKS = {"geometry.pages": 384, "geometry.channels": 4}


def steady(changes=None, shrink=16):
    return Drive(
        None,
        SHORT_BLOCKS | (changes or {}),
        precondition="steady",
        shrink=shrink,
    )


@cache
def long_run():
    return steady().run(writes(300_000, iodepth=32))


def assert_even(result):
    assert result.latency_us.write.max < 20_000
    assert min(result.series.history["iops"]) > 0.8 * result.iops
    assert result.warnings == []


def test_paced_writes_are_even():
    assert_even(long_run())
    assert long_run().latency_us.p99 < 1.2 * long_run().latency_us.mean


def test_the_wait_is_a_stage():
    stages = long_run().breakdown_us
    assert stages["pacing"] > 0.95 * long_run().latency_us.mean


def test_pacing_keeps_the_dies_at_work():
    assert long_run().utilisation.dies > 0.85


def test_a_short_run_gives_what_a_long_one_does():
    short = steady().run(writes(30_000, iodepth=32))
    assert short.iops == pytest.approx(long_run().iops, rel=0.05)
    assert short.waf == pytest.approx(long_run().waf, rel=0.05)


def test_a_light_load_is_not_held_back_and_collection_follows_it():
    result = steady().run(writes(20_000, rate_iops=8000))
    assert result.breakdown_us["pacing"] < 1
    assert result.waf == pytest.approx(long_run().waf, rel=0.05)
    assert max(result.series.history["waf"]) < 2 * result.waf


@pytest.mark.parametrize("dies", [1, 2])
def test_several_domains_are_paced_too(dies):
    result = steady({"ftl.stripe_dies": dies}).run(writes(100_000, iodepth=32))
    assert_even(result)
    assert result.iops == pytest.approx(long_run().iops, rel=0.1)


def test_credit_in_bursts_makes_writes_wait_a_period():
    drive = steady({"ftl.credit.period": "8ms"})
    result = drive.run(writes(60_000, iodepth=32))
    assert result.latency_us.p99 == pytest.approx(8000, rel=0.1)
    assert result.latency_us.p50 < 200
    assert result.iops == pytest.approx(long_run().iops, rel=0.05)


def test_a_stall_is_warned_of_and_names_the_setting():
    result = steady({"ftl.pacing": "none"}).run(writes(200_000, iodepth=32))
    assert result.latency_us.write.max > 200_000
    [warning] = (one for one in result.warnings if "stalled" in one)
    assert "ftl.pacing=credit" in warning


@pytest.mark.parametrize("count", [20_000, 200_000])
def test_an_unpaced_run_that_its_reserve_flatters_says_so(count):
    result = steady({"ftl.pacing": "none"}).run(writes(count, iodepth=32))
    assert result.iops > 1.1 * long_run().iops
    assert any("not the steady state" in one for one in result.warnings)


def test_an_image_holds_a_half_emptied_victim(tmp_path):
    drive = steady(shrink=64)
    drive.save_image(image := tmp_path / "image")
    job = writes(5000, iodepth=32)
    loaded = Drive(settings=drive.settings, image=image)
    assert loaded.run(job).stats == drive.run(job).stats
    unpaced = Drive(None, drive.settings | {"ftl.pacing": "none"}, image=image)
    assert unpaced.run(job).stats.ftl.moved_units > 0


@pytest.mark.slow
def test_the_default_drive_at_full_size():
    drive = Drive(precondition="steady")
    short, long = (
        drive.run(writes(count, iodepth=32)) for count in (100_000, 3_000_000)
    )
    assert_even(short)
    assert_even(long)
    assert short.iops == pytest.approx(long.iops, rel=0.1)
    assert short.waf == pytest.approx(long.waf, rel=0.1)

    shrunk = Drive(precondition="steady", shrink=16)
    alike = shrunk.run(Job(rw="randwrite", iodepth=32, requests=3_000_000))
    assert alike.iops == pytest.approx(long.iops, rel=0.03)
    assert alike.latency_us.p99 == pytest.approx(long.latency_us.p99, rel=0.1)

    jesd219 = drive.run(read_fio("jesd219", iodepth=8), requests=1_000_000)
    assert jesd219.latency_us.write.max < 20_000
