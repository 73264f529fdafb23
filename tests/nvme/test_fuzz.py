"""Whatever the host does, the controller settles and a reset recovers it."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nvme.driver import (
    CC,
    CSTS,
    ENABLE,
    PAGE,
    PLACING_DRIVE,
    ZONED_DRIVE,
    Admin,
    Status,
    noise,
)
from nvme.fuzz import any_host, dawdle, misbehave, send_command


def check_recovery(seed, drive):
    dice = random.Random(seed)
    host = any_host(seed, 8, drive)
    for _ in range(60):
        misbehave(host, dice)
        dawdle(host, dice)
    host.reset()
    host.set(CC, ENABLE)
    host.reset()
    assert host.get(CSTS) == 0
    host.warnings()
    host.start().admin(Admin.FORMAT, 0)
    host.write(0, bytes(512))
    host.write(1, noise(PAGE))
    assert host.read(0, 9) == bytes(512) + noise(PAGE)
    assert host.warnings() == []


def check_completions(seed, drive):
    dice = random.Random(seed)
    host = any_host(seed, 64, drive)
    sent = []
    for _ in range(40):
        sent.append(send_command(host, dice, dice.choice([1, 2])))
        dawdle(host, dice)
    done = host.finish(1) + host.finish(2)
    assert sorted(entry.id for entry in done) == sorted(sent)
    blameless = (Status.SUCCESS, Status.MISCOMPARE)
    mistakes = [entry for entry in done if entry.status not in blameless]
    assert len(host.warnings()) == len(mistakes)


CHECKS = [check_recovery, check_completions]
DRIVES = [None, ZONED_DRIVE, PLACING_DRIVE]


@pytest.mark.parametrize("drive", DRIVES, ids=["plain", "zoned", "placing"])
@pytest.mark.parametrize("check", CHECKS)
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32))
def test_fuzz(check, drive, seed):
    check(seed, drive)


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
def test_long_fuzz(check):
    for seed in range(5000):
        check(seed, None)
        check(seed, DRIVES[1 + seed % 2])
