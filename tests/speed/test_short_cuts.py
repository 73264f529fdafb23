"""What is done only for speed changes no result."""

import subprocess
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import (
    maybe_striped,
    mixed_jobs,
    random_hardware,
    random_settings,
    round_times,
)

from gemflash import Drive, Job, Trace
from gemflash.support.paths import INCLUDE, MODEL


def outcome(drive, jobs, log, warmup=None):
    """A warm-up and the series read the statistics while dies are at work."""
    result = drive.run(jobs, requests=1500, log=log, warmup=warmup).to_dict()
    del result["stats"]["host"]["events"]
    return log.read_text(), result["series"], result["stats"]


def check_against_the_verify_mode(seed, folder):
    """The verify mode takes none of the short cuts, so it is the judge."""
    rng = Random(seed)
    changes = random_settings(rng, failures=rng.random() < 0.3)
    changes |= {"channel.cache_read": False, "channel.cache_program": False}
    if rng.random() < 0.6:
        changes["channel.status"] = "ideal"
    if rng.random() < 0.5:
        changes |= round_times(rng)
    if rng.random() < 0.3:
        changes |= random_hardware(rng, changes)
    changes = maybe_striped(seed, changes)
    start = rng.choice(["empty", "fill", "steady"])
    jobs = mixed_jobs(rng, 1500)
    if rng.random() < 0.5:
        changes |= {"buffer.size": 0, "tenants.buffer": ""}
        unit = changes["ftl.mapping_unit"]
        sizes = f"{unit}/70:{3 * unit}/30"
        jobs[:2] = [Job(rw="randrw", bssplit=sizes, iodepth=24, requests=1500)]
    log = folder / "log.csv"
    warmup = rng.choice([None, 200])
    trusted, checked = (
        outcome(
            Drive("reference", changes, precondition=start, verify=verify),
            jobs,
            log,
            warmup,
        )
        for verify in (False, True)
    )
    assert trusted == checked


@settings(max_examples=250)
@given(st.integers(0, 2**32))
def test_short_cuts_take_the_times_of_the_long_way(tmp_path_factory, seed):
    check_against_the_verify_mode(seed, tmp_path_factory.mktemp("logs"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2000))
def test_many_more_do(tmp_path, seed):
    check_against_the_verify_mode(seed, tmp_path)


NUMBERS = st.integers(0, 15).flatmap(lambda n: st.integers(0, 10**n))


@given(
    st.lists(
        st.tuples(NUMBERS, st.integers(0, 2), NUMBERS, st.integers(0, 10**6)),
        min_size=5,
    ),
    st.sampled_from(" ,;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_plain_lines_are_read_as_padded_ones(tmp_path_factory, rows, cut, end):
    """Blanks at a line's start send it through the general parser."""
    path = tmp_path_factory.mktemp("traces") / "trace"
    expected = [
        (time, offset * 512, size * 512, size % 2)
        for time, _, offset, size in sorted(rows, key=lambda row: row[0])
    ]
    for pad in "", " ":
        path.write_text(
            "".join(
                pad + cut.join(map(str, [*row, 1 - row[3] % 2])) + end
                for row in rows
            )
        )
        trace = Trace(
            path,
            columns="time,device,offset,size,op",
            time_unit="ns",
            address_unit="sectors",
            size_unit="sectors",
            read_flag=1,
        )
        assert expected == [
            record
            for run in trace.scan().spool.in_order()
            for record in run[["ns", "offset", "bytes", "op"]].tolist()
        ]


def test_sparse_tables_act_as_dense_ones(tmp_path):
    """A drive of over 2^22 blocks has sparse tables, until it is loaded."""
    changes = {
        "geometry.channels": 1,
        "geometry.ways": 1,
        "geometry.dies": 3,
        "geometry.blocks": 2**20,
        "geometry.pages": 2,
        "ftl.over_provisioning": 0.3334,
        "ftl.gc": "fifo",
        "ftl.gc_free_blocks": 262_150,
    }
    sparse = Drive("reference", changes, verify=True)
    sparse.save_image(tmp_path / "image")
    dense = Drive("reference", changes, image=tmp_path / "image", verify=True)
    jobs = [Job(rw="randrw", rwmixread=10, bs="8k", iodepth=8, requests=1500)]
    log, series, stats = outcome(sparse, jobs, tmp_path / "log.csv")
    assert stats["ftl"]["collections"] > 0
    assert (log, series, stats) == outcome(dense, jobs, tmp_path / "log.csv")


def test_overwrites_are_all_counted_however_late_collection_begins():
    """The FTL puts off counting at most 2^22 of them."""
    changes = {"geometry.blocks": 256, "ftl.over_provisioning": 1.5}
    # Of 2^23 slots, 5.0 million are spare, so collection starts after that.
    result = Drive("reference", changes).run(
        Job(rw="write", bs="128k", iodepth=4, requests=6_000_000 // 16)
    )
    assert result.stats.ftl.collections > 1500
    # Every victim was overwritten whole.
    assert result.stats.ftl.moved_units == 0


def test_the_agenda_alarms_and_divisors_agree_with_the_plain_ways(tmp_path):
    parts = "alarms", "errors", "timing_wheel"
    sources = [
        Path(__file__).with_name("check_core.cc"),
        *(MODEL / f"core/{name}.cc" for name in parts),
    ]
    program = tmp_path / "check"
    subprocess.run(
        ["g++", "-std=c++17", "-O1", f"-I{INCLUDE}", *sources, "-o", program],
        check=True,
    )
    assert subprocess.check_output([program], text=True) == "agreed\n"


def test_a_log_switches_the_express_path_and_changes_no_result(tmp_path):
    core = "alarms", "archive", "errors", "event_queue", "huge_pages"
    core += "notation", "registrations", "settings", "stats", "timing_wheel"
    sources = [
        *(MODEL / f"core/{name}.cc" for name in core),
        *MODEL.glob("nand/*.cc"),
        *MODEL.glob("channel/*.cc"),
        *MODEL.glob("channel/express/*.cc"),
        MODEL / "channel/policies/read_first.cc",
        Path(__file__).with_name("check_express.cc"),
    ]
    # As one file they compile in a fraction of the time.
    whole = tmp_path / "whole.cc"
    whole.write_text("".join(f'#include "{path}"\n' for path in sources))
    program = tmp_path / "check"
    subprocess.run(
        ["g++", "-std=c++17", f"-I{INCLUDE}", whole, "-o", program], check=True
    )
    done = subprocess.run([program], capture_output=True, text=True)
    assert done.stdout + done.stderr == "agreed\n"
