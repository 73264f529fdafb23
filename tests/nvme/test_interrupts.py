"""MSI-X, the INTx pin, and their masks."""

import pytest
from nvme.driver import (
    INTMC,
    INTMS,
    MSI_ADDRESS,
    MSIX_PENDING,
    MSIX_TABLE,
    Admin,
    Host,
    Io,
    Status,
    number,
)

POST, CLEAR = ("post",), ("clear",)
MESSAGE = ("msi", MSI_ADDRESS, 0x41)


def signals(host):
    host.run()
    return host.take("msi", "post", "clear")


@pytest.fixture
def msix():
    host = Host()
    host.enable_msix()
    host.enable().create_cq(1, vector=1)
    host.create_sq(1)
    assert signals(host) == [("msi", MSI_ADDRESS, 0x40)] * 2
    return host


@pytest.fixture
def intx():
    host = Host(interrupts="intx").start()
    assert signals(host) == [POST, CLEAR] * 2
    return host


def test_the_capability_describes_the_table():
    host = Host(io_queues=4)
    offset = host.capabilities()[0x11]
    host.bench.write_config(0x40, b"\xff" * 0x100)
    capability = host.bench.read_config(offset, 12)
    assert number(capability, 2, 2) == 0xC004
    assert number(capability, 4, 8) == MSIX_PENDING << 32 | MSIX_TABLE
    assert host.get(MSIX_TABLE + 4 * 16 + 12) == 1  # masked at first
    assert host.bench.read_config(0xFE, 8) == bytes(8)


def test_a_pin_only_controller_has_one_vector(intx):
    assert list(intx.capabilities()) == [0x01]
    intx.admin(Admin.CREATE_CQ, 7 << 16 | 2, 1 << 16 | 3, expect=Status.VECTOR)


def test_the_message_follows_the_completion_entry(msix):
    sent = msix.submit(1, Io.FLUSH)
    msix.run(until=lambda: msix.take("msi"))
    assert [entry.id for entry in msix.reap(1)] == [sent]
    assert signals(msix) == []


@pytest.mark.parametrize("whole_function", [False, True])
def test_a_masked_message_is_sent_once_later(msix, whole_function):
    def mask(on):
        if whole_function:
            msix.msix_control(0x8000 | on << 14)
        else:
            msix.set(MSIX_TABLE + 16 + 12, on)

    mask(1)
    msix.load(3)
    assert (signals(msix), msix.get(MSIX_PENDING, 8)) == ([], 0b10)
    mask(0)
    assert (signals(msix), msix.get(MSIX_PENDING, 8)) == ([MESSAGE], 0)
    msix.reap(1)
    mask(1)
    msix.io(Io.FLUSH)  # polled, so nothing is left to announce
    mask(0)
    assert signals(msix) == []


def test_a_polled_queue_is_silent(msix):
    msix.create_cq(2, vector=None)
    msix.create_sq(2)
    signals(msix)
    msix.call(2, Io.FLUSH)
    assert signals(msix) == []


def test_the_pin_mask_is_refused_under_msix(msix):
    msix.set(INTMS, 1)
    assert (len(msix.warnings()), msix.get(INTMS)) == (1, 0)


def test_the_pin_is_posted_again_while_entries_are_left(intx):
    for _ in range(2):
        intx.submit(1, Io.FLUSH)
        assert signals(intx) == [POST]
    intx.reap(1, most=1)
    assert signals(intx) == [POST]
    intx.reap(1)
    assert signals(intx) == [CLEAR]


def test_masks_hold_the_pin_back(intx):
    intx.set(INTMS, 1)
    intx.submit(1, Io.FLUSH)
    assert (signals(intx), intx.get(INTMC)) == ([], 1)
    intx.set(INTMC, 1)
    assert signals(intx) == [POST]
    intx.bench.disable_intx(True)
    assert (signals(intx), intx.bench.intx_pending()) == ([CLEAR], True)
    intx.bench.disable_intx(False)
    assert signals(intx) == [POST]
    intx.reset()
    assert (signals(intx), intx.bench.intx_pending()) == ([CLEAR], False)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["msi", "post"])
def test_a_host_that_waits_for_edges_sees_every_completion(kind, seed):
    host = Host(seed=seed).enable()
    host.create_cq(1, 5)
    host.create_sq(1)
    if kind == "msi":
        host.enable_msix()
    host.take(kind)
    left = set(host.load(40))
    while left:
        host.run(until=lambda: host.take(kind))
        left -= {entry.id for entry in host.reap(1)}
    assert host.warnings() == []
