"""Any zoned drive keeps its data, under the oracle, and its state."""

from random import Random

import pytest
from drive.test_checkpoints import check_restore_equals_going_on
from hypothesis import given, settings
from hypothesis import strategies as st
from zoned_drives import random_zoned_drive, zoned_jobs

SEEDS = given(seed=st.integers(0, 2**32))
QUICKLY = settings(
    max_examples=60, derandomize=True, deadline=None, database=None
)
OPS = ["read", "write", "append"] * 4 + ["flush", "trim"]
OPS += ["reset", "finish", "open", "close", "offline"]


def check_jobs(seed, failures):
    rng = Random(seed)
    drive = random_zoned_drive(rng, failures=failures)
    result = drive.run(zoned_jobs(rng, drive, 300))
    assert result.requests.completed == result.requests.submitted
    assert failures or not any(result.zones.errors.values())
    assert result.waf is None or result.waf > 0


def check_any_commands(seed, failures):
    """The limits hold, and the oracle is content, whatever is sent."""
    rng = Random(seed)
    model = random_zoned_drive(rng, failures=failures)
    shape = model.describe()["zones"]
    with model.open() as drive:
        for _ in range(300):
            zone, op = drive.zone(rng.randrange(5)), rng.choice(OPS)
            at = rng.choice([zone.write_pointer] * 3 + [zone.start])
            size = 512 * rng.randint(1, 40)
            if op == "read":
                at = max(0, at - size // 1024 * 512)
            drive.submit(op, *(at, size) * (op != "flush"))
            drive.advance(rng.choice(["0", "30us", "3ms"]))
            states = [drive.zone(number).state for number in range(6)]
            opened = sum("open" in state for state in states)
            assert opened <= (shape["max_open"] or 6)
            assert opened + states.count("closed") <= (
                shape["max_active"] or 6
            )
    assert drive.result.requests.completed == 300


def check_restore(seed, failures, folder):
    rng = Random(seed)
    drive = random_zoned_drive(rng, failures=failures)
    jobs = zoned_jobs(rng, drive, 150)
    check_restore_equals_going_on(
        drive, jobs, 10 + rng.randrange(3000), folder
    )


@pytest.mark.parametrize("failures", [False, True])
@pytest.mark.parametrize("check", [check_jobs, check_any_commands])
@QUICKLY
@SEEDS
def test_any_zoned_drive(check, failures, seed):
    check(seed, failures)


@pytest.mark.parametrize("failures", [False, True])
@QUICKLY
@SEEDS
def test_a_restored_drive_goes_on_alike(failures, tmp_path_factory, seed):
    check_restore(seed, failures, tmp_path_factory.mktemp("state"))


@pytest.mark.slow
def test_many_zoned_drives(tmp_path):
    for seed in range(1000):
        check_jobs(seed, seed % 2)
        check_any_commands(seed, seed % 2)
        check_restore(seed, seed % 2, tmp_path)
