"""The Zoned Namespace Command Set, with the specification's offsets."""

import pytest
from nvme.driver import (
    ALL_SETS,
    CAP,
    CSTS,
    ENABLE,
    PAGE,
    ZONED_DRIVE,
    Admin,
    Host,
    Io,
    Status,
    Zoned,
    extent,
    noise,
    number,
)

from gemflash import InputError

# In blocks of 512 bytes.
SIZE, CAPACITY = 512, 384
CLOSE, FINISH, OPEN, RESET, OFFLINE = range(1, 6)
EVERY_ZONE = 1 << 8


def manage(host, zone, action, **expect):
    host.io(Zoned.SEND, zone * SIZE, 0, 0, action, **expect)


def started(drive=None, **options):
    host = Host(ZONED_DRIVE | (drive or {}), **options)
    host.enable(configuration=ENABLE | ALL_SETS)
    host.create_cq(1)
    host.create_sq(1)
    host.nsid = number(host.identify(1), 516, 4)
    manage(host, 0, RESET | EVERY_ZONE)
    return host


def report(host, zone=0, entries=4, options=0):
    """The count, and each zone's state, capacity, start and pointer."""
    buffer = host.buffer(64 * (entries + 1))
    last = 16 * (entries + 1) - 1
    host.io(Zoned.RECEIVE, zone * SIZE, 0, last, options, **buffer.prps)
    data = buffer.contents()
    return number(data, 0, 8), [
        (data[at + 1] >> 4, *(number(data, at + n, 8) for n in (8, 16, 24)))
        for at in range(64, len(data), 64)
        if data[at] == 2
    ]


def states(host):
    return [state for state, *_ in report(host)[1]]


def append(host, first, data, **expect):
    prps = host.buffer(len(data)).fill(data).prps
    where = extent(first, len(data) // 512)
    return host.io(Zoned.APPEND, *where, **prps, **expect).result


def test_identify_says_what_linux_needs():
    host = started()
    assert host.get(CAP, 8) >> 43 & 1
    assert host.identify(3)[20:25] == bytes([4, 1, 0, 0, 2])
    buffer = host.buffer(PAGE)
    host.admin(Admin.IDENTIFY, 5, 2 << 24, **buffer.prps)
    zones = buffer.contents()
    assert [number(zones, at, 4) for at in (4, 8)] == [3 - 1, 2 - 1]
    assert [number(zones, at, 8) for at in (2816, 2832)] == [SIZE, SIZE // 8]
    request = (PAGE // 4 - 1) << 16 | 5
    host.admin(Admin.GET_LOG, request, 0, 0, 0, 2 << 24, **buffer.prps)
    effects = buffer.contents()
    assert [effects[1024 + 4 * op] for op in (*Zoned, 0x7E)] == [3, 1, 3, 0]


def test_a_drive_without_zones_offers_none_of_it():
    host = Host().enable(configuration=ENABLE | ALL_SETS)
    assert host.get(CSTS) == 2
    Host().start().io(Zoned.SEND, 0, 0, 0, RESET, expect=Status.OPCODE)


def test_a_report_filters_and_counts():
    host = started()
    host.write(SIZE, noise(PAGE))
    manage(host, 2, FINISH)
    assert report(host, 1, 2) == (
        host.blocks() // SIZE - 1,
        [
            (2, CAPACITY, SIZE, SIZE + 8),
            (0xE, CAPACITY, 2 * SIZE, 2 * SIZE + CAPACITY),
        ],
    )
    assert report(host, options=1 << 16)[0] == 4
    assert report(host, options=2 << 8) == (1, [(2, CAPACITY, SIZE, SIZE + 8)])


def test_an_append_says_where_it_went_and_a_reset_drops_it():
    host = started()
    assert [append(host, SIZE, noise(1024, n)) for n in (1, 2)] == [512, 514]
    assert host.read(SIZE, 5) == noise(1024, 1) + noise(1024, 2) + bytes(512)
    host.io(Io.WRITE_ZEROES, *extent(SIZE + 4, 64))
    host.deallocate((SIZE, 64))
    assert append(host, SIZE, noise(512)) == SIZE + 68
    assert host.read(SIZE, 2) == noise(1024, 1)
    manage(host, 1, RESET)
    assert host.read(SIZE, 5) == bytes(5 * 512)
    assert host.warnings() == []


def test_each_mistake_has_its_status():
    host = started()
    host.write(1, noise(512), expect=Status.NOT_AT_POINTER)
    append(host, 1, noise(512), expect=Status.FIELD)
    host.io(Io.WRITE_ZEROES, *extent(0, 385), expect=Status.ZONE_BOUNDARY)
    host.io(Zoned.SEND, 1, 0, 0, RESET, expect=Status.FIELD)
    manage(host, 10**6, RESET, expect=Status.LBA_RANGE)
    manage(host, 0, 6, expect=Status.FIELD)
    manage(host, 0, CLOSE, expect=Status.ZONE_TRANSITION)
    manage(host, 0, FINISH)
    host.write(0, noise(512), expect=Status.ZONE_FULL)
    manage(host, 1, OPEN)
    manage(host, 2, OPEN)
    manage(host, 3, OPEN, expect=Status.TOO_MANY_OPEN)
    manage(host, 0, CLOSE | EVERY_ZONE)
    host.write(3 * SIZE, noise(512))
    manage(host, 4, OPEN, expect=Status.TOO_MANY_ACTIVE)
    assert states(host) == [0xE, 4, 4, 2]
    assert len(host.warnings()) == host.bench.stats()["failed_commands"] == 10


def test_all_closed_zones_open_or_none_does():
    host = started()
    for zone in range(3):
        host.write(zone * SIZE, noise(512))
    manage(host, 0, CLOSE | EVERY_ZONE)
    manage(host, 0, OPEN | EVERY_ZONE, expect=Status.TOO_MANY_OPEN)
    manage(host, 0, FINISH)
    manage(host, 0, OPEN | EVERY_ZONE)
    assert states(host) == [0xE, 3, 3, 1]
    manage(host, 0, FINISH | EVERY_ZONE)
    assert states(host) == [0xE, 0xE, 0xE, 1]


@pytest.mark.parametrize("seed", range(8))
def test_writes_keep_their_order_however_their_data_arrives(seed):
    host = started(seed=seed)
    host.load(12)
    assert {entry.status for entry in host.finish(1)} == {Status.SUCCESS}
    assert states(host)[0] == 0xE


def test_a_failed_zone_is_no_mistake_of_the_hosts():
    host = started({"nand.program_fail_rate": "1"})
    host.write(0, noise(4 * PAGE), expect=Status.ZONE_READ_ONLY)
    manage(host, 0, OFFLINE | EVERY_ZONE)
    host.read(0, 1, expect=Status.ZONE_OFFLINE)
    assert host.warnings() == []


def test_a_format_empties_the_zones():
    host = started()
    host.write(0, noise(PAGE))
    host.admin(Admin.FORMAT, 1)
    host.block = PAGE
    assert report(host, entries=1)[1] == [(1, CAPACITY // 8, 0, 0)]
    assert host.read(0, 1) == bytes(PAGE)


def test_a_conventional_namespace_comes_first():
    host = started({"zns.conventional": "512KiB"})
    assert host.nsid == 2
    assert append(host, 0, noise(PAGE, 2)) == 0
    host.nsid = 1
    assert (host.blocks(), host.identify(3)[24]) == (1024, 0)
    for _ in range(2):
        host.write(5, noise(PAGE, 1))
    manage(host, 0, RESET, expect=Status.OPCODE)
    host.nsid = 2
    assert host.read(0, 8) == noise(PAGE, 2)
    with pytest.raises(InputError, match=r"zns\.conventional"):
        started(namespaces=2)
