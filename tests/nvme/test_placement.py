"""Flexible Data Placement over NVMe, with the specification's offsets."""

import struct

import pytest
from extensions import WATCHERS
from nvme.driver import (
    PAGE,
    PLACING_DRIVE,
    Admin,
    Directive,
    Host,
    Io,
    Management,
    Status,
    extent,
    noise,
    number,
)

from gemflash.extension.chosen import Extensions

# A block of 32 pages of 8 KiB, in each of a die's two planes.
UNIT = 32 * 8192 * 2
SECOND_GROUP = 1 << 15


def write(host, first, count, identifier):
    prps = host.buffer(512 * count).fill(noise(512 * count)).prps
    host.io(Io.WRITE, *extent(first, count, 2 << 20), identifier << 16, **prps)


def log(host, page, group=1, **expect):
    buffer = host.buffer(PAGE)
    request = (PAGE // 4 - 1) << 16 | page
    host.admin(Admin.GET_LOG, request, group << 16, **buffer.prps, **expect)
    return buffer.contents()


def used(host):
    """By identifier, the bytes that its present reclaim unit has taken."""
    buffer = host.buffer(PAGE)
    host.io(Management.RECEIVE, 1, PAGE // 4 - 1, **buffer.prps)
    data = buffer.contents()
    return {
        number(data, at, 2): UNIT - 512 * number(data, at + 8, 8)
        for at in range(16, 16 + 32 * number(data, 14, 2), 32)
    }


def update(host, *identifiers, **expect):
    data = struct.pack(f"<{len(identifiers)}H", *identifiers)
    prps = host.buffer(len(data)).fill(data).prps
    host.io(
        Management.SEND, (len(identifiers) - 1) << 16 | 1, **prps, **expect
    )


def enable_events(host, handle, events):
    prps = host.buffer(len(events)).fill(bytes(events)).prps
    host.admin(Admin.SET_FEATURES, 0x1E, len(events) << 16 | handle, 1, **prps)


def test_the_configuration_is_the_drives():
    host = Host(PLACING_DRIVE).start()
    controller = host.identify(1)
    assert number(controller, 96, 4) == 1 << 4 | 1 << 19
    assert (controller[256] >> 5, host.identify(0)[102]) == (1, 1)
    assert host.admin(Admin.GET_FEATURES, 0x1D, 1).result == 1
    host.admin(Admin.SET_FEATURES, 0x1D, 1, expect=Status.SEQUENCE)
    buffer = host.buffer(PAGE)
    host.admin(Directive.RECEIVE, PAGE // 4 - 1, 1, **buffer.prps)
    assert buffer.contents()[:96:32] == bytes([5, 5, 4])
    own = log(host, 0x20)[16:]
    assert (own[2], number(own, 4, 4), number(own, 8, 2)) == (0x81, 2, 3)
    assert (number(own, 16, 8), list(own[64:76:4])) == (UNIT, [1, 1, 2])
    assert list(log(host, 0x21)[:40:8]) == [3, 1, 1, 1, 0]
    log(host, 0x22, group=0, expect=Status.FIELD)


def test_a_drive_without_handles_offers_none_of_it():
    host = Host().start()
    log(host, 0x20, expect=Status.LOG_PAGE)
    host.io(Management.RECEIVE, 1, expect=Status.OPCODE)
    host.admin(Admin.GET_FEATURES, 0x1D, 1, expect=Status.FIELD)


@pytest.mark.parametrize("mapping", ["page", "guarded-pages"])
def test_a_write_lands_in_its_handle_and_group(mapping):
    drive = PLACING_DRIVE | Extensions.of(WATCHERS).texts()
    for buffer in ("0", "1MiB"):
        changes = {"buffer.size": buffer, "ftl.mapping": mapping}
        host = Host(drive | changes).start()
        before = used(host)
        assert len(before) == 3 * 2
        write(host, 0, 32, SECOND_GROUP | 1)
        write(host, 64, 16, 2)
        assert used(host) == before | {SECOND_GROUP | 1: 16384, 2: 8192}
        update(host, 2)
        assert used(host) == before | {SECOND_GROUP | 1: 16384}
        assert host.read(64, 16) == noise(8192)


def test_the_statistics_are_the_flashs_own():
    host = Host(PLACING_DRIVE).start()
    for turn in range(600):
        write(host, turn * 7919 % 1500 * 32, 32, turn % 2)
    host.wait(10**6)
    counts = [number(log(host, 0x22), at, 16) for at in (0, 16, 32)]
    stats = host.bench.drive_stats()
    assert counts == [
        600 * 16384,
        stats["ftl.programmed_bytes"],
        stats["ftl.collections"] * UNIT,
    ]
    assert counts[1] > counts[0]


def test_events_are_logged_once_enabled_and_outlast_a_checkpoint(tmp_path):
    host = Host(PLACING_DRIVE).start()
    write(host, 0, 16, 9)
    assert number(log(host, 0x123), 0, 4) == 0
    enable_events(host, 0, [3])
    enable_events(host, 1, [0])
    write(host, 0, 16, 9)
    write(host, 0, 16, 1)
    update(host, 1, SECOND_GROUP | 1)
    update(host, 9, expect=Status.FIELD)
    assert host.bench.drive_stats()["fdp.unknown_handles"] == 2
    twin = host.restored(str(tmp_path / "state"))
    twin.bench.resume_fetching()
    events = log(twin, 0x123)
    assert number(events, 0, 4) == 2
    assert [(events[at], events[at + 2]) for at in (64, 128)] == [
        (3, 9),
        (0, 1),
    ]
    buffer = twin.buffer(8)
    got = twin.admin(Admin.GET_FEATURES, 0x1E, 4 << 16, **buffer.prps)
    assert (got.result, buffer.contents()[:4]) == (2, bytes([0, 0, 3, 1]))
