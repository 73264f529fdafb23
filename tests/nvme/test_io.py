"""Data paths: PRP shapes, the store, and what reaches the drive."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nvme.driver import (
    FUA,
    PAGE,
    UNIT_SECTORS,
    Admin,
    Host,
    Io,
    Status,
    extent,
    noise,
    number,
)


@pytest.mark.parametrize(
    ("sectors", "shape"),
    [
        (1, {}),
        (1, {"offset": 4092}),
        (8, {"offset": 4}),
        (16, {}),
        (16, {"offset": 512}),
        (24, {"list_offset": PAGE - 16}),  # the list just fits
        (32, {"list_offset": PAGE - 16}),  # it just does not
        (24, {"list_offset": PAGE - 8}),  # it holds only the chain pointer
        (200, {"offset": 100, "run": 3}),
        (8 * 1025, {"offset": 8}),  # three list pages
    ],
)
def test_data_survives_any_prp_shape(sectors, shape):
    host = Host(max_transfer="8MiB").start()
    data = noise(512 * sectors)
    host.write(3, data, **shape)
    assert host.read(2, sectors + 2) == bytes(512) + data + bytes(512)
    assert host.read(3, sectors, **shape) == data


def test_a_write_and_a_read_take_their_steps_in_order(host):
    buffer = host.buffer(8 * PAGE, run=4)
    for opcode, direction in ((Io.WRITE, "read"), (Io.READ, "write")):
        host.history.clear()
        host.submit(1, opcode, *extent(0, 64), **buffer.prps)
        host.run(until=host.drive_commands)
        early = len(host.take("read", "write")) - 2
        assert (early, host.transfers) == (2 * (opcode == Io.WRITE), [])
        host.run(
            until=lambda: ("write", 16) in [c[:3:2] for c in host.history]
        )
        assert len(host.transfers) <= 1
        late = [call[:3:2] for call in host.take("read", "write")]
        assert late == [(direction, 4 * PAGE)] * (2 - early) + [("write", 16)]
        host.finish(1)


def test_statistics_count_one_read(host):
    host.bench.reset_stats()
    host.read(0, 32, run=2)
    assert host.bench.stats() == {
        "admin_commands": 0,
        "io_commands": 1,
        "failed_commands": 0,
        "doorbells": 2,
        "interrupts": 1,
        "dma_reads": 2,
        "dma_writes": 3,
        "dma_read_bytes": 64 + 3 * 8,
        "dma_write_bytes": 4 * PAGE + 16,
        "resets": 0,
        "host_mistakes": 0,
        "stored_bytes": 0,
    }


@pytest.mark.parametrize(
    ("sectors", "prp1", "prp2", "entries"),
    [
        (1, 0x1002, 0, []),
        (16, 0x1000, 0x3004, []),
        (24, 0x1000, 0x3004, []),
        (24, 0x1000, 0x3000, [0x5000, 0x6008]),
        (24, 0x1000, 0x3FF8, [0x3FF8]),  # a chain that points at itself
    ],
)
def test_a_misaligned_prp_moves_no_data(host, sectors, prp1, prp2, entries):
    host.memory.write(prp2, struct.pack(f"<{len(entries)}Q", *entries))
    where = extent(0, sectors)
    host.io(Io.WRITE, *where, prp1=prp1, prp2=prp2, expect=Status.PRP_OFFSET)
    assert host.drive_commands() == []


def test_the_limits_are_exact():
    host = Host(max_transfer="16KiB").start()
    last = host.blocks() - 1
    assert host.read(last - 31, 32) == bytes(4 * PAGE)
    host.read(0, 33, expect=Status.FIELD)
    host.read(last, 2, expect=Status.LBA_RANGE)
    host.read(2**64 - 1, 2, expect=Status.LBA_RANGE)
    host.io(Io.WRITE_ZEROES, *extent(0, 64))  # it moves no data
    host.drive_commands()
    host.deallocate((0, 8), (last, 2), expect=Status.LBA_RANGE)
    assert host.drive_commands() == []


def test_what_the_drive_is_asked():
    host = Host(block_size="4KiB").start()
    host.block = 4096
    host.write(1, noise(PAGE))
    host.write(2, noise(2 * PAGE), FUA)
    host.io(Io.FLUSH)
    assert host.read(1, 1) == noise(PAGE)
    host.deallocate((5, 2), (9, 0), (1, 1))
    host.deallocate((2, 1), attributes=3)
    assert host.drive_commands() == [
        ("write", 8, 8, False),
        ("write", 16, 16, True),
        ("flush", 0, 0, False),
        ("read", 8, 8, False),
        ("trim", 40, 16, False),
        ("trim", 8, 8, False),
    ]


def test_write_zeroes_writes_only_its_ragged_ends(host):
    host.io(Io.WRITE_ZEROES, *extent(5, 30, FUA))
    host.io(Io.WRITE_ZEROES, *extent(6, 4))
    host.io(Io.WRITE_ZEROES, *extent(8, 8))
    assert host.drive_commands() == [
        ("write", 5, 3, True),
        ("trim", 8, 24, False),
        ("write", 32, 3, True),
        ("write", 6, 4, False),
        ("trim", 8, 8, False),
    ]


def test_compare_reads_the_drive_and_logs_the_first_difference(host):
    data = noise(3 * PAGE)
    host.write(5, data)
    host.drive_commands()
    host.compare(5, data)
    assert host.drive_commands() == [("read", 5, 24, False)]
    host.compare(4, bytes(512))
    wrong = bytearray(data)
    wrong[7 * 512 + 511] ^= 1
    wrong[-1] ^= 1
    host.compare(5, wrong, expect=Status.MISCOMPARE)
    assert number(host.log(1), 16, 8) == 12
    smart = host.log(2)
    # It counts as a read, and neither as a media error nor as a mistake.
    assert [number(smart, at, 16) for at in (64, 80, 160)] == [3, 1, 0]
    assert host.warnings() == []
    assert host.read(5, 24) == data
    host.bench.fail(reads=True)
    host.compare(5, data, expect=Status.UNRECOVERED_READ)


def test_without_keep_data_reads_give_zeros():
    host = Host(keep_data="false").start()
    host.write(0, noise(PAGE))
    assert host.read(0, 8) == bytes(PAGE)
    assert host.bench.stats()["stored_bytes"] == 0
    assert [kind for kind, *_ in host.drive_commands()] == ["write", "read"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["write", "write", "blank", "zeroes", "trim"]),
            st.integers(0, 40),
            st.integers(1, 24),
        ),
        min_size=2,
        max_size=12,
    )
)
def test_the_namespace_acts_like_an_array(operations):
    host = Host().start()
    model = bytearray(64 * 512)
    for seed, (kind, first, count) in enumerate(operations):
        data = (
            noise(512 * count, seed) if kind == "write" else bytes(512 * count)
        )
        if kind == "zeroes":
            host.io(Io.WRITE_ZEROES, *extent(first, count))
        elif kind == "trim":
            host.deallocate((first, count))
            skip = -first % UNIT_SECTORS
            whole = max(count - skip, 0) // UNIT_SECTORS * UNIT_SECTORS
            first, data = first + skip, bytes(512 * whole)
        else:
            host.write(first, data)
        model[512 * first : 512 * first + len(data)] = data
    assert host.read(0, 64) == model
    held = sum(any(model[at : at + PAGE]) for at in range(0, len(model), PAGE))
    assert host.bench.stats()["stored_bytes"] == held * PAGE


def test_format_erases_and_changes_the_block_size(host):
    sectors = host.blocks()
    host.write(sectors - 1, noise(512))
    host.drive_commands()
    host.admin(Admin.FORMAT, 1 << 9 | 1)
    assert host.drive_commands() == [("trim", 0, sectors, False)]
    host.reset()
    host.start().block = 4096
    assert host.blocks() == sectors // 8
    assert host.read(sectors // 8 - 1, 1) == bytes(PAGE)


def test_format_and_io_exclude_each_other():
    # On an ideal link a format takes no time, so nothing can overlap it.
    host = Host({"host.link": "pcie3x4"}).start()
    host.eagerness = 1
    host.submit(0, Admin.FORMAT, 0)
    host.submit(0, Admin.FORMAT, 1)
    host.run(until=host.drive_commands)
    host.submit(1, Io.READ)
    entries = host.finish(0) + host.finish(1)
    assert sorted((e.status, e.do_not_retry) for e in entries) == [
        (Status.SUCCESS, False),
        *[(Status.FORMATTING, False)] * 2,
    ]
    host.drive_commands()
    host.submit(1, Io.WRITE, *extent(0, 8, FUA))
    host.run(until=host.drive_commands)
    host.admin(Admin.FORMAT, 1, expect=Status.SEQUENCE)
    assert [entry.status for entry in host.finish(1)] == [Status.SUCCESS]
