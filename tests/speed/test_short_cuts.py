"""What is done only for speed changes no result."""

import subprocess
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import mixed_jobs, random_hardware, random_settings

from gemflash import Drive, Job
from gemflash.paths import INCLUDE, MODEL


def outcome(drive, jobs, log):
    stats = drive.run(jobs, requests=1500, log=log).to_dict()["stats"]
    return log.read_text(), stats


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_trusted_dies_take_the_times_of_checked_ones(tmp_path_factory, seed):
    """Only the verify mode puts each command through a die's registers."""
    rng = Random(seed)
    changes = random_settings(rng, failures=rng.random() < 0.3)
    changes |= {"channel.cache_read": False, "channel.cache_program": False}
    if rng.random() < 0.5:
        changes |= random_hardware(rng, changes)
    start = rng.choice(["empty", "fill", "steady"])
    jobs = mixed_jobs(rng, 1500)
    log = tmp_path_factory.mktemp("logs") / "log.csv"
    trusted, checked = (
        outcome(
            Drive("reference", changes, precondition=start, verify=verify),
            jobs,
            log,
        )
        for verify in (False, True)
    )
    assert trusted == checked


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
    log, stats = outcome(sparse, jobs, tmp_path / "log.csv")
    assert stats["ftl"]["collections"] > 0
    assert (log, stats) == outcome(dense, jobs, tmp_path / "log.csv")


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
