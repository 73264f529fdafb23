"""gem5's checkpoints of a drive under a FlashJob, with no CPU."""

import csv
import json
import re

import pytest

from gemflash.support.paths import CONFIGS

# Aged, so that collection is always under way.
SETTINGS = {
    "geometry.channels": 2,
    "geometry.ways": 2,
    "geometry.dies": 1,
    "geometry.blocks": 48,
    "geometry.pages": 16,
    "ftl.over_provisioning": 0.25,
}
JOB = {"rw": "randrw", "bs": "8k", "iodepth": 16, "requests": 3000}
MS = 10**9
WIRING = """
root.ssd = make_drive("reference", {settings}, verify=True, **{start})
root.job = FlashJob(request_log="log.csv", **{job})
root.job.drive_port = root.ssd.host_port
"""
SAVE = """
m5.instantiate()
m5.simulate({ticks})
m5.checkpoint({folder!r})
m5.stats.reset()
"""
REPORT = """
taken = m5.curTick()
cause = m5.simulate().getCause()
# Long enough for the buffer to empty.
m5.simulate(10**12)
print(json.dumps([taken, cause, dict(root.ssd.readings())]))
"""
GEM5_DRAM = """
from m5.objects import *
inside = root.inside = System(mem_mode="timing")
inside.clk_domain = SrcClockDomain(
    clock="1GHz", voltage_domain=VoltageDomain()
)
inside.memory = SimpleMemory(range=AddrRange("256KiB"), latency="1us")
inside.bridge = FlashDram(controller=root.ssd, range=inside.memory.range)
inside.bridge.port = inside.memory.port
"""


@pytest.fixture
def play(in_gem5, tmp_path):
    """Saves after `ticks` and goes on; without them, restores."""

    def run(ticks=None, changes=(), job=JOB, more="", check=True, **start):
        folder = str(tmp_path / "saved")
        done = in_gem5(
            WIRING.format(
                settings=SETTINGS | dict(changes),
                start=start or {"precondition": "steady"},
                job=job,
            )
            + more
            + (
                SAVE.format(ticks=ticks, folder=folder)
                if ticks
                else f"m5.instantiate({folder!r})"
            )
            + REPORT,
            check=check,
        )
        if not check:
            assert done.returncode == 1
            return done.stderr
        taken, cause, readings = json.loads(done.stdout.splitlines()[-1])
        assert "job is done" in cause
        # Only the drive that went on has stale events, which do nothing.
        del readings["host.events"]
        with (tmp_path / "log.csv").open() as log:
            rows = list(csv.DictReader(log))
        later = [row for row in rows if int(row["submit_ps"]) >= taken]
        assert later or not readings["host.completed"]
        return later, readings

    return run


@pytest.mark.parametrize(
    "changes, job, more",
    [
        ({}, JOB, ""),
        (
            {"buffer.size": "512KiB", "channel.status": "ics"}
            | {"host.link": "pcie3x4", "ftl.gc": "d-choice"},
            JOB | {"numjobs": 3, "fsync": 50, "rate_iops": "900"},
            "",
        ),
        (
            {},
            JOB | {"requests": 0, "runtime": "500ms", "time_based": True},
            "",
        ),
        ({"buffer.size": "128KiB"}, JOB | {"requests": 1800}, GEM5_DRAM),
    ],
    ids=["plain", "buffered", "timed", "gem5's DRAM"],
)
def test_restoring_is_the_same_as_going_on(play, changes, job, more):
    rows, readings = play(200 * MS, changes, job, more)
    assert 100 < len(rows) < 3000 and readings["ftl.moved_units"] > 0
    assert play(None, changes, job, more) == (rows, readings)


def test_a_job_that_ends_in_the_drain_still_exits(play):
    job = JOB | {"requests": 0, "runtime": "200ms", "time_based": True}
    went_on = play(200 * MS - 1, job=job)
    assert play(job=job) == went_on


def test_times_and_schedulers_may_change(play):
    job = JOB | {"rw": "randread", "iodepth": 1, "requests": 100}
    before, _ = play(5 * MS, job=job)
    changes = {"nand.t_read": "475us", "channel.scheduler": "fifo"}
    after, _ = play(None, changes | {"ftl.gc": "fifo"}, job)

    def latencies(rows):
        return [int(r["complete_ps"]) - int(r["submit_ps"]) for r in rows]

    assert [row["offset"] for row in after] == [r["offset"] for r in before]
    assert latencies(after) == [t + 400 * 10**6 for t in latencies(before)]


def test_another_job_starts_at_its_beginning(play):
    play(200 * MS)
    rows, _ = play(job={"rw": "read", "bs": "8k", "requests": 3})
    assert [row["offset"] for row in rows] == ["0", "8192", "16384"]


def test_a_restore_skips_the_starting_state(play):
    went_on = play(200 * MS)
    assert play(image="/no/such/image") == went_on


def test_what_cannot_be_restored_is_named(play, tmp_path):
    play(200 * MS)
    said = play(None, {"geometry.blocks": 64}, check=False)
    assert "has 48 for geometry.blocks, but the drive has 64" in said
    index = tmp_path / "saved/m5.cpt"
    index.write_text(
        index.read_text().replace("gemflash_version=1", "gemflash_version=9")
    )
    assert re.search("version 9.*upgrade gemflash", play(check=False))


@pytest.mark.parametrize(
    "more, words",
    [
        ("root.job.ramp_time = '1s'", "ramp_time cannot be saved"),
        ("root.tester = make_tester()", "FlashTester cannot be saved"),
    ],
)
def test_what_cannot_be_saved_is_named(play, more, words):
    assert words in play(MS, more=more, check=False)


def test_the_example(needs_gem5, gemflash, tmp_path):
    def summary(action, *options):
        done = gemflash(
            *("gem5", "-q", "-d", tmp_path, CONFIGS / "gem5/checkpoint.py"),
            *(action, tmp_path / "saved", *options),
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.replace("Writing checkpoint\n", "")

    went_on = summary("save")
    assert "IOPS" in went_on
    assert summary("restore") == went_on
    assert summary("restore", "--t-prog=1500us") != went_on
