"""Scatter gather lists (NVMe 1.4, 4.4)."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nvme.driver import (
    BIT_BUCKET,
    DATA_BLOCK,
    LAST_SEGMENT,
    PAGE,
    SEGMENT,
    Host,
    Io,
    Status,
    descriptor,
    extent,
    noise,
    number,
    sgl,
)

LIST, DATA = 0x10_0000, 0x20_0000
HALF = (DATA_BLOCK, DATA, 256)


def chain(host, descriptors, each):
    """Lays them out in segments of `each`, and points at the first."""
    body, kind = b"".join(descriptors[:each]), LAST_SEGMENT
    if rest := descriptors[each:]:
        body, kind = body + chain(host, rest, each), SEGMENT
    address = host.memory.allocate(len(body) + PAGE) + PAGE - 8
    host.memory.write(address, body)
    return descriptor(kind, address, len(body))


def scatter(host, sizes, each):
    """Odd addresses for pieces of these sizes, and a command's fields."""
    pieces = [(host.memory.allocate(size) + 1, size) for size in sizes]
    blocks = [descriptor(DATA_BLOCK, *piece) for piece in pieces]
    return pieces, sgl(chain(host, blocks, each))


def check_round_trip(sizes, each):
    host = Host().start()
    data = noise(sum(sizes) // 512 * 512)
    where = extent(3, len(data) // 512)
    pieces, fields = scatter(host, sizes, each)
    rest = data
    for address, size in pieces:
        host.memory.write(address, rest[:size])
        rest = rest[size:]
    host.io(Io.WRITE, *where, **fields)
    assert host.read(3, len(data) // 512) == data
    pieces, fields = scatter(host, sizes, each)
    host.io(Io.READ, *where, **fields)
    got = b"".join(host.memory.read(*piece) for piece in pieces)
    assert got == data.ljust(sum(sizes), b"\0")


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 5000), max_size=10), st.integers(1, 5))
def test_data_survives_any_list(sizes, each):
    check_round_trip([*sizes, 512], each)


@pytest.mark.parametrize("each", [255, 256, 600])
def test_a_segment_may_be_longer_than_a_page(each):
    check_round_trip([8] * 576, each)


def test_one_data_block_is_one_transfer(host):
    host.take("read")
    fields = sgl(descriptor(DATA_BLOCK, DATA, 32 * PAGE))
    host.io(Io.WRITE, *extent(0, 256), **fields)
    assert [call[2] for call in host.take("read")] == [64, 32 * PAGE]


def test_a_bit_bucket_drops_part_of_a_read_and_none_of_a_write(host):
    parts = [(DATA_BLOCK, DATA, 100), (BIT_BUCKET, DATA + 100, 300)]
    parts += [(DATA_BLOCK, DATA + 400, 412)]
    fields = sgl(chain(host, [descriptor(*part) for part in parts], 9))
    data = noise(512)
    host.write(0, data)
    host.io(Io.READ, *extent(0, 1), **fields)
    assert host.memory.read(DATA, 512) == data[:100] + bytes(300) + data[400:]
    host.io(Io.WRITE, *extent(0, 1), **fields)
    assert host.read(0, 1) == data[:100] + data[400:] + bytes(300)


@pytest.mark.parametrize(
    ("status", "first", "listed"),
    [
        (Status.SGL_LENGTH, (DATA_BLOCK, DATA, 511), []),
        (Status.SGL_LENGTH, (DATA_BLOCK, 2**64 - 511, 512), []),
        (Status.SGL_LENGTH, (BIT_BUCKET, 0, 512), []),
        (Status.SGL_LENGTH, (LAST_SEGMENT, LIST, 16), [HALF]),
        (Status.SGL_LENGTH, (SEGMENT, LIST, 16), [HALF]),
        (Status.SGL_LENGTH, (SEGMENT, 2**64 - 16, 32), []),
        (Status.SGL_TYPE, (0x40, DATA, 512), []),  # keyed
        (Status.SGL_TYPE, (0x01, DATA, 512), []),  # an offset
        (Status.SGL_TYPE, (LAST_SEGMENT, LIST, 32), [HALF, (0xF0, 0, 0)]),
        (Status.SGL_SEGMENT, (SEGMENT, LIST, 0), []),
        (Status.SGL_SEGMENT, (SEGMENT, LIST, 24), []),
        (Status.SGL_SEGMENT, (SEGMENT, LIST + 4, 16), []),
        (Status.SGL_SEGMENT, (LAST_SEGMENT, LIST, 16), [(SEGMENT, LIST, 16)]),
        (Status.SGL_COUNT, (SEGMENT, LIST, 32), [(SEGMENT, LIST, 16), HALF]),
        (Status.SGL_COUNT, (SEGMENT, LIST, 16), [(SEGMENT, LIST, 16)]),
        (Status.SGL_COUNT, (SEGMENT, LIST, 2**32 - 16), []),
    ],
)
def test_a_malformed_list_moves_no_data(host, status, first, listed):
    host.memory.write(LIST, b"".join(descriptor(*each) for each in listed))
    host.io(Io.WRITE, *extent(0, 1), expect=status, **sgl(descriptor(*first)))
    assert (host.drive_commands(), len(host.warnings())) == ([], 1)


def test_the_setting_withdraws_them():
    host = Host(sgl="false").start()
    assert number(host.identify(1), 536, 4) == 0
    fields = sgl(descriptor(DATA_BLOCK, DATA, 512))
    host.io(Io.READ, *extent(0, 1), expect=Status.FIELD, **fields)
