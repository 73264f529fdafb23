"""A restored drive goes on exactly as the one that was drained does."""

import gzip
from pathlib import Path
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from small_drives import (
    each_ftl,
    ftl_name,
    maybe_striped,
    mixed_jobs,
    random_firmware_drive,
    random_hardware,
    random_settings,
    round_times,
    small,
    writes,
)

from gemflash import Drive, InputError, Job
from gemflash.support.native import core


def native(drive, precondition=None):
    return core.Drive(
        *(drive.settings, drive.seed, precondition or drive.precondition),
        verify=drive.verify,
        firmware=drive._running(),
    )


def start(model, jobs, requests, log=None):
    player = core.Player(model, log and str(log))
    for job in jobs:
        player.add_job(job.settings, 7)
    player.start(requests, 0, "0")
    return player


def interrupt(model, jobs, events):
    """Drains in mid-flight. The player must outlive its last event."""
    player = start(model, jobs, 0)
    player.run(events)
    player.stop()
    model.drain()
    return player


def go_on(model, jobs, requests, log):
    model.reset_stats()
    model.resume()
    player = start(model, jobs, requests, log)
    while player.run(10**6):
        pass
    player.finish()
    readings = model.readings()
    # Only the drive that went on has stale events, which do nothing.
    del readings["host.events"]
    return log.read_text(), readings


def restored(model, drive, folder):
    model.save_checkpoint(str(folder / "state"))
    # As in gem5, which does not age a drive that it is about to restore.
    copy = native(drive, "fill")
    copy.restore_checkpoint(str(folder / "state"), model.now())
    return copy


def check_restore_equals_going_on(drive, jobs, events, folder):
    model = native(drive)
    player = interrupt(model, jobs, events)
    copy = restored(model, drive, folder)
    assert go_on(copy, jobs, 600, folder / "restored.csv") == go_on(
        model, jobs, 600, folder / "went-on.csv"
    )
    assert player.submitted() > 0


def check_random_drive(seed, folder, ftl=()):
    rng = Random(seed)
    changes = random_settings(rng, failures=rng.random() < 0.3)
    if rng.random() < 0.6:
        changes |= random_hardware(rng, changes)
    changes.update(ftl)
    waf = rng.random() < 0.1
    changes = maybe_striped(
        seed, changes, {"ftl.mapping": "waf"} if waf else ftl
    )
    if waf:
        changes |= {"ftl.mapping": "waf", "ftl.waf": 1.3}
        changes |= {"nand.bad_blocks": 0, "ftl.slc_blocks": 0}
        changes |= {"nand.program_fail_rate": 0, "nand.erase_fail_rate": 0}
    if seed % 3 == 0:
        changes |= round_times(Random(seed))
    drive = Drive(
        "reference",
        changes,
        precondition=rng.choice(["fill", "steady"] + ["empty"] * (not waf)),
        seed=seed,
        verify=not waf,
    )
    check_restore_equals_going_on(
        drive, mixed_jobs(rng, 10**6), rng.randint(10, 20_000), folder
    )


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=150)
@given(seed=st.integers(0, 2**32))
# Its last spare goes while a read is under way; it must not stall.
@example(seed=338)
# A write that was replaced reaches a log block last.
@example(seed=4926)
def test_any_drive(tmp_path_factory, ftl, seed):
    check_random_drive(seed, tmp_path_factory.mktemp("drive"), ftl)


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32))
def test_any_drive_with_real_firmware(tmp_path_factory, seed):
    rng = Random(seed)
    check_restore_equals_going_on(
        random_firmware_drive(rng, failures=seed % 4 == 0, by_workload=False),
        mixed_jobs(rng, 10**6),
        rng.randint(10, 50_000),
        tmp_path_factory.mktemp("drive"),
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2000))
def test_many_more(tmp_path, seed):
    check_random_drive(seed, tmp_path)


@pytest.mark.parametrize("preset", ["tlc-nvme", "qlc-nvme", "low-latency-slc"])
def test_presets(tmp_path, preset):
    jobs = [Job(rw="randrw", bs="16k", iodepth=64, requests=10**6)]
    check_restore_equals_going_on(Drive(preset), jobs, 30_000, tmp_path)


def test_draining_leaves_the_buffer_and_the_victim_as_they_are():
    model = native(
        small({"buffer.size": "64KiB", "buffer.hold": 1}, precondition="fill")
    )
    player = interrupt(model, [writes(10**6, iodepth=1)], 3000)
    player.run(0)
    drained = model.readings()
    model.finish()
    finished = model.readings()
    # The buffer keeps all but one program unit of its 16.
    assert finished["ftl.host_units"] - drained["ftl.host_units"] >= 15
    assert drained["ftl.victim_units"] > drained["ftl.moved_units"]


def test_times_and_schedulers_may_change(tmp_path):
    model = native(small())
    player = interrupt(model, [writes(10**6, iodepth=4)], 5000)
    read = [Job(rw="read", bs="4k", iodepth=1, requests=1)]
    changes = {
        "nand.t_read": "475us",
        "channel.scheduler": "fifo",
        "ftl.gc": "fifo",
    }
    array_times = []
    for drive in small(), small(changes):
        copy = restored(model, drive, tmp_path)
        _, readings = go_on(copy, read, 1, tmp_path / "log.csv")
        array_times.append(readings["host.breakdown.array"])
    assert array_times == [75e6, 475e6]
    assert player.submitted() > 0


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("geometry.blocks", 33),
        ("geometry.channels", 2),
        ("ftl.over_provisioning", 0.5),
        ("buffer.size", "64KiB"),
    ],
)
def test_the_shape_may_not_change(tmp_path, key, value):
    model = native(small())
    model.drain()
    with pytest.raises(InputError, match=f"the checkpoint has .* for {key},"):
        restored(model, small({key: value}), tmp_path)


def test_an_image_is_not_a_checkpoint(tmp_path):
    small().save_image(tmp_path / "image")
    with pytest.raises(InputError, match="not a gemflash drive checkpoint"):
        native(small()).restore_checkpoint(str(tmp_path / "image"), 0)


EVERY_PART = {
    "buffer.size": "64KiB",
    "buffer.hold": 1,
    "buffer.read_cache": "32KiB",
    "ftl.mapping": "demand",
    "ftl.map_cache": "4KiB",
    "firmware.cores": 1,
    "dram.type": "ddr4",
    "ecc.type": "bch",
    "host.link": "pcie3x1",
}


def test_a_version_1_checkpoint_still_restores(tmp_path):
    """The verify mode's judge is in it too, so each read is of known data."""
    packed = Path(__file__).with_name("version-1.checkpoint.gz").read_bytes()
    (tmp_path / "old").write_bytes(gzip.decompress(packed))
    model = native(small(EVERY_PART))
    model.restore_checkpoint(str(tmp_path / "old"), 611_057_466_300)
    read_all = [Job(rw="read", bs="4k", requests=400)]
    _, readings = go_on(model, read_all, 400, tmp_path / "log.csv")
    assert readings["host.bytes_read"] == 400 * 4096
    assert readings["host.unmapped_reads"] == 0
    assert readings["buffer.read_hits"] >= 15
    assert readings["ftl.collections"] > 0
