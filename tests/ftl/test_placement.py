"""Flexible Data Placement: what handles keep apart, and what that gains."""

import csv
from random import Random

import pandas
import pytest
from drive.test_checkpoints import check_restore_equals_going_on
from hypothesis import example, given, settings
from hypothesis import strategies as st
from small_drives import (
    KIB,
    placed_jobs,
    random_handles,
    random_settings,
    random_stripes,
    small,
    writes,
)

from gemflash import Drive, InputError, Job, Trace

ROOMY = {"geometry.blocks": 256, "ftl.over_provisioning": 0.12}
STRIPED = {"geometry.channels": 4, "ftl.stripe_dies": 0}
STRIPED |= {"ftl.pacing": "credit", "buffer.size": "256KiB"}
TRACE = "op,offset,size,stream\nwrite,0,8192,1\nwrite,8192,4096,\n"
TRACE += "write,16384,4096,7\nread,0,4096,9\n"


def placed(handle, **keys):
    return Job(**{"bs": "4k", "fdp": 1, "fdp_pli": handle} | keys)


@pytest.mark.parametrize("layout", [{}, STRIPED, {"geometry.channels": 4}])
def test_two_speeds_amplify_only_when_they_share_a_handle(layout):
    drive = small(ROOMY | layout | {"fdp.handles": 2})
    units = drive.capacity // (4 * KIB)

    def run(handles):
        half = {"rw": "write", "size": "50%", "requests": 10**9}
        fast = placed(handles[0], iodepth=4, **half)
        slow = placed(handles[1], iodepth=1, offset="50%", **half)
        return drive.run([fast, slow], warmup=6 * units, requests=6 * units)

    assert run("00").waf > 1.1
    apart = run("01")
    assert apart.waf < 1.03
    assert all(one["waf"] < 1.03 for one in apart.fdp.handles)


def test_each_handle_is_charged_for_its_own_data():
    half = {"size": "50%", "requests": 30_000}
    jobs = [placed(0, rw="write", **half)]
    jobs += [placed(1, rw="randwrite", offset="50%", **half)]
    result = small(ROOMY | {"fdp.handles": 3}).run(jobs, warmup=20_000)
    ordered, scattered, unused = result.fdp.handles
    # Greedy may take a group that is being overwritten, but only once.
    assert 1 <= ordered["waf"] < 2 < scattered["waf"]
    assert (unused["waf"], unused["bytes_written"]) == (None, 0)
    assert ordered["bytes_programmed"] + scattered[
        "bytes_programmed"
    ] == pytest.approx(result.stats.ftl.programmed_bytes, abs=2)


@pytest.mark.parametrize(("persistent", "mixes"), [("", True), ("1", False)])
def test_collection_mixes_only_what_is_initially_isolated(persistent, mixes):
    """With one handle's data trimmed, only mixed groups are left to move."""
    changes = {"fdp.handles": 2, "fdp.persistent": persistent}
    drive = small(ROOMY | changes, precondition="empty")
    half = {"size": "50%", "rw": "randwrite", "requests": 30_000}
    second = {"offset": "50%", "size": "50%", "stonewall": True}
    jobs = [placed(0, **half), placed(1, offset="50%", **half)]
    jobs += [Job(rw="trim", bs="4k", **second)]
    before = drive.run(jobs).stats.ftl.moved_units
    again = placed(1, rw="write", requests=1800, **second)
    moved = drive.run([*jobs, again]).stats.ftl.moved_units - before
    assert (moved > 100) == mixes
    assert mixes or moved == 0


def test_a_reclaim_group_keeps_to_its_dies_until_it_is_full():
    changes = {"geometry.channels": 2, "fdp.handles": 2, "fdp.groups": 2}
    drive = small(changes, precondition="empty")

    def programs(job):
        channels = drive.run(job).stats.channels
        return [channel["dies"][0]["programs"] for channel in channels]

    # They are listed handle by handle.
    assert programs(placed(3, rw="write", requests=100)) == [0, 100]
    assert programs(placed(2, rw="write", requests=100)) == [100, 0]
    assert programs(writes(100)) == [50, 50]
    assert min(programs(placed(3, rw="randwrite", requests=4000))) > 1000


def test_a_job_goes_round_its_handles(tmp_path):
    drive, log = small({"fdp.handles": 3}), tmp_path / "log.csv"

    def handles(**keys):
        drive.run(writes(60, fdp=1, **keys), log=log)
        rows = csv.DictReader(log.read_text().splitlines())
        return "".join(row["handle"] for row in rows)

    assert handles() == "012" * 20
    assert handles(plids="2,0-1") == "201" * 20
    drawn = handles(fdp_pli="1,2", fdp_pli_select="random")
    assert set(drawn) == {"1", "2"}
    assert "11" in drawn
    again = drive.run(Trace(log)).fdp.handles
    assert again[1]["bytes_written"] == drawn.count("1") * 4 * KIB


@pytest.mark.parametrize("read", [Trace, pandas.read_csv])
def test_a_traces_stream_is_its_handle(read, tmp_path):
    (tmp_path / "trace.csv").write_text(TRACE)
    result = small({"fdp.handles": 2}).run(read(tmp_path / "trace.csv"))
    assert [one["bytes_written"] for one in result.fdp.handles] == [8192] * 2
    assert (result.fdp.unknown_handles, result.requests.failed) == (1, 0)
    assert "1 writes named a handle that the drive lacks" in str(
        result.warnings
    )
    plain = small().run(read(tmp_path / "trace.csv"))
    assert "handles change nothing" in str(plain.warnings)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ftl.mapping": "block"}, "block places no data"),
        ({"ftl.separation": "hot-cold"}, "ftl.separation: the host's handles"),
        ({"fdp.persistent": "2"}, "from 0 to 1"),
        ({"fdp.groups": 2}, "fdp.groups: it must divide"),
        ({"fdp.handles": 20}, "too little spare"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small({"fdp.handles": 2} | changes)


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"fdp_pli": 1}, "add fdp=1"), ({"fdp": 1, "plids": "3-1"}, "0,2-4")],
)
def test_a_list_that_cannot_work_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        small({"fdp.handles": 2}).run(writes(1, **keys))


def check_any_drive(seed, folder):
    rng = Random(seed)
    failures = seed % 3 == 0
    drive = random_settings(rng, failures=failures)
    drive |= random_stripes(rng, drive, failures=failures)
    drive |= random_handles(rng, drive)
    start = rng.choice(["empty", "fill", "steady"])
    model = Drive("reference", drive, precondition=start, verify=True)
    jobs = placed_jobs(rng, 10**6)
    result = model.run(jobs, requests=1500)
    assert result.requests.completed == result.requests.submitted
    assert failures or result.requests.failed == 0
    check_restore_equals_going_on(
        model, jobs, 10 + rng.randrange(3000), folder
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32))
# A unit is trimmed while parity rebuilds its translation page.
@example(seed=369)
def test_any_drive_keeps_its_data_and_state(tmp_path_factory, seed):
    check_any_drive(seed, tmp_path_factory.mktemp("state"))


@pytest.mark.slow
def test_many_drives(tmp_path):
    for seed in range(600):
        check_any_drive(seed, tmp_path)
