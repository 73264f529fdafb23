"""SMART's wear, spare and media errors, from a drive that really ages."""

import random

import pytest
from nvme.driver import PAGE, Admin, Host, Io, Status, extent, number

# 2 dies of 40 blocks of 8 pages: 640 pages, of which the host has 320.
SMALL = {
    "geometry.planes": "1",
    "geometry.blocks": "40",
    "geometry.pages": "8",
    "geometry.page_size": "4KiB",
    "ftl.over_provisioning": "1",
}


def overwrite(host, dice):
    host.submit(1, Io.WRITE, *extent(8 * dice.randrange(320), 8))
    (entry,) = host.finish(1)
    return entry.status


@pytest.mark.parametrize(
    ("cycles", "used"), [(0, 0), (870, 29), (2999, 99), (3000, 100)]
)
def test_life_used_is_the_share_of_rated_erases(cycles, used):
    aged = {"nand.endurance": "3000", "wear.pe_cycles": str(cycles)}
    log = Host(aged | {"nand.bad_blocks": "2"}).enable().log(2)
    assert list(log[3:6]) == [100, 10, used]


def test_collection_uses_life():
    host, dice = (
        Host(SMALL | {"nand.endurance": "50"}).start(),
        random.Random(1),
    )
    for _ in range(2000):
        overwrite(host, dice)
    erases = host.bench.drive_stats()["ftl.collections"]
    assert erases > 200
    assert host.log(2)[5] == 100 * erases // (80 * 50)


def test_spare_falls_with_each_lost_block_until_the_drive_is_read_only():
    host = Host(SMALL | {"nand.erase_fail_rate": "0.15"}).start()
    host.admin(Admin.SET_FEATURES, 11, 0b1001)
    host.submit(0, Admin.EVENT_REQUEST)
    host.submit(0, Admin.EVENT_REQUEST)
    dice, spares, events = random.Random(1), {}, []
    while overwrite(host, dice) == Status.SUCCESS:
        while host.bench.step():
            pass
        events += [entry.result for entry in host.finish(0)]
        log = host.log(2, 8)
        lost = host.bench.drive_stats()["ftl.grown_bad_blocks"]
        spares[lost] = log[3]
        assert log[0] & 1 == (log[3] < 10)
    # Collection needs 41 blocks for 320 pages, and 3 more on each die.
    assert min(spares) == 0 and max(spares) > 30
    assert spares == {n: max(100 * (33 - n) // 33, 0) for n in spares}
    events += [entry.result for entry in host.finish(0)]
    assert events == [0x020201, 0x020001]  # spare, then reliability
    log = host.log(2)
    assert (log[0], log[3]) == (0b1001, 0)
    host.admin(Admin.FORMAT, 1, expect=Status.WRITE_PROTECTED)
    assert host.blocks() == 320 * 8
    assert host.warnings() == []


def test_media_errors_are_the_reads_that_ecc_could_not_correct():
    worn = {"errors.model": "formula", "ecc.type": "bch", "ecc.strength": "2"}
    host = Host(SMALL | worn | {"wear.pe_cycles": "3000"}).start()
    for page in range(20):
        host.submit(1, Io.READ, *extent(8 * page, 8), prp1=PAGE)
    failed = [e for e in host.finish(1) if e.status == Status.UNRECOVERED_READ]
    assert number(host.log(2), 160, 16) == len(failed) > 0
