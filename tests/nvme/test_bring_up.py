"""Registers, settings, Identify, reset and shutdown."""

import pytest
from nvme.driver import (
    ACQ,
    ALL,
    AQA,
    ASQ,
    CAP,
    CC,
    CSTS,
    DOORBELLS,
    ENABLE,
    INTMS,
    MSIX_PENDING,
    MSIX_TABLE,
    SHUT_DOWN,
    VS,
    WEIGHTED,
    Admin,
    Host,
    Io,
    Status,
    noise,
    number,
)

from gemflash.support.errors import InputError


def test_the_probe_of_linux_draws_no_warning():
    host = Host()
    assert host.get(CSTS) == 0
    host.enable_msix()
    assert host.get(CAP, 8) == 0x20_7803_03FF
    assert (host.get(0x3C), host.get(VS)) == (0, 0x10400)
    host.reset()
    host.enable(configuration=ENABLE - 1)
    assert (host.get(CC), host.get(CSTS)) == (ENABLE - 1, 0)
    host.set(CC, ENABLE)
    assert host.get(CSTS) == 1
    host.identify(1, nsid=0)
    assert host.admin(Admin.SET_FEATURES, 7, 0x30003).result == 0xF000F
    host.create_cq(1, 1024, vector=1)
    host.create_sq(1, 1024)
    host.admin(Admin.SET_FEATURES, 11, number(host.identify(1), 92, 4))
    assert host.admin(Admin.GET_FEATURES, 11).result == 0x100
    assert host.log(4, 4096) == bytes(4096)
    host.submit(0, Admin.EVENT_REQUEST)
    assert host.identify(6, nsid=0) == host.identify(5) == bytes(4096)
    assert host.identify(2, nsid=0) == b"\1" + bytes(4095)
    assert host.identify(2, nsid=1) == bytes(4096)
    assert host.read(host.blocks() - 1, 1) == bytes(512)
    assert host.warnings() == []


def test_identify_controller():
    page = Host(max_transfer="128KiB").enable().identify(1)
    assert page[24:64] == b"gemflash NVMe SSD".ljust(40)
    assert page[77] == 5  # 2**5 pages
    assert page[512:520] == b"\x66\x44\0\0\1\0\0\0"
    assert number(page, 520, 2) == 0b1101  # Compare, DSM, Write Zeroes
    assert number(page, 536, 4) == 0x50001  # SGLs, bit buckets, excess
    name = page[768:1024].rstrip(b"\0").decode()
    prefix, _, uuid = name.rpartition(":")
    assert prefix == "nqn.2014-08.org.nvmexpress:uuid"
    assert [len(part) for part in uuid.split("-")] == [8, 4, 4, 4, 12]


def test_block_size_divides_the_same_capacity():
    small, large = (
        Host(block_size=size).enable().identify(0) for size in ("512B", "4KiB")
    )
    assert (
        number(small, 0, 8) == number(small, 8, 8) == 8 * number(large, 0, 8)
    )
    assert [page[130 + 4 * page[26]] for page in (small, large)] == [9, 12]
    assert [number(page, 68, 2) for page in (small, large)] == [7, 0]


def test_identifiers_follow_the_name():
    def identifiers(name):
        host = Host(name=name).enable()
        controller, guid = host.identify(1), host.identify(0)[104:120]
        assert host.identify(3)[:24] == b"\2\x10\0\0" + guid + bytes(4)
        return {controller[4:24], controller[768:1024], guid}

    assert identifiers("a") == identifiers("a")
    assert identifiers("board.ssd0").isdisjoint(identifiers("board.ssd1"))


def test_queue_limits_follow_the_settings():
    host = Host(io_queues=2, queue_entries=16).enable()
    assert host.get(CAP, 2) == 15
    assert host.admin(Admin.GET_FEATURES, 7).result == 0x10001
    host.create_cq(2, 16, vector=2)
    host.admin(Admin.CREATE_CQ, 15 << 16 | 3, 1, expect=Status.QUEUE_ID)
    host.admin(Admin.CREATE_CQ, 16 << 16 | 1, 1, expect=Status.QUEUE_SIZE)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"block_size": "1KiB"}, "nvme.block_size.*use 512B or 4KiB"),
        ({"max_transfer": "96KiB"}, "nvme.max_transfer.*use 64KiB or 128KiB"),
        ({"io_queues": 128}, "nvme.io_queues.*127"),
    ],
)
def test_a_bad_setting_names_the_remedy(setting, message):
    with pytest.raises(InputError, match=message):
        Host(**setting)


def test_reads_of_any_shape_agree(host):
    whole = host.bench.read_bar(0, 64)
    for offset in range(56):
        for size in (1, 2, 3, 8):
            assert host.bench.read_bar(offset, size) == whole[offset:][:size]
    assert host.warnings() == []
    assert host.get(0x3FFE) == host.get(2**64 - 2) == 0
    assert len(host.warnings()) == 2


@pytest.mark.parametrize(
    ("offset", "size"),
    [
        (CAP, 4),
        (VS, 4),
        (CSTS, 4),
        (0x20, 4),
        (AQA, 4),
        (ASQ, 4),
        (ACQ + 4, 4),
        (CC, 1),
        (CC + 2, 4),
        (DOORBELLS, 2),
        (MSIX_TABLE + 17 * 16, 4),
        (MSIX_PENDING, 4),
        (0x4000, 4),
        (2**64 - 4, 8),
    ],
)
def test_a_bad_register_write_changes_nothing(host, offset, size):
    before = host.bench.read_bar(0, 0x4000)
    host.set(offset, 0x22, size)
    assert len(host.warnings()) == 1
    assert host.bench.read_bar(0, 0x4000) == before
    host.io(Io.FLUSH)


@pytest.mark.parametrize(
    ("entries", "extra"), [(1, 0), (8, 1 << 4), (8, 1 << 7), (8, 2 << 11)]
)
def test_a_bad_configuration_is_fatal_until_reset(entries, extra):
    host = Host().enable(entries, ENABLE | extra)
    assert host.get(CSTS) == 0b10
    assert "cannot start" in host.warnings()[0]
    host.reset()
    assert host.get(CSTS) == 0
    host.start().io(Io.FLUSH, nsid=ALL)


def test_the_arbitration_mechanism_is_fixed_while_enabled(host):
    host.set(CC, ENABLE | WEIGHTED)
    assert (host.get(CC), len(host.warnings())) == (ENABLE, 1)


def test_io_queues_need_the_entry_sizes():
    host = Host().enable(configuration=1)
    host.admin(Admin.CREATE_CQ, 7 << 16 | 1, 1, expect=Status.QUEUE_SIZE)


@pytest.mark.parametrize("steps", range(0, 180, 12))
def test_nothing_touches_memory_once_a_reset_ends(steps):
    host = Host(seed=steps).start()
    host.write(4000, noise(512))
    host.admin(Admin.SET_FEATURES, 11, 8)
    host.submit(0, Admin.EVENT_REQUEST)
    host.load(20)
    for _ in range(steps):
        host.step()
    assert not host.bench.idle()
    host.set(INTMS, 1)
    host.set(CC, 0)
    host.take("read", "write", "post")
    host.run(until=lambda: host.get(CSTS) == 0)
    assert host.bench.idle()
    assert host.transfers == host.take("read", "write", "post") == []
    assert host.get(INTMS) == 0
    host.start()
    assert host.admin(Admin.GET_FEATURES, 11).result == 0
    assert host.read(4000, 1) == noise(512)
    assert host.warnings() == []


def test_enabling_too_early_waits_for_the_reset(host):
    host.load(8)
    host.run(until=host.drive_commands)
    host.set(CC, 0)
    host.start()
    assert host.warnings() == ["CC.EN was set before CSTS.RDY had cleared"]
    assert host.read(4000, 1) == bytes(512)


def test_shutdown_finishes_commands_and_then_flushes(host):
    host.load(4)
    host.run(until=host.bench.drive_commands)
    host.set(CC, ENABLE | SHUT_DOWN)
    host.submit(1, Io.WRITE_ZEROES)
    assert host.get(CSTS) == 0b0101
    host.run()
    assert host.get(CSTS) == 0b1001
    *writes, last = (kind for kind, *_ in host.drive_commands())
    assert (writes, last) == (["write"] * len(host.reap(1)), "flush")
    host.reset()
    assert host.get(CSTS) == 0


def test_the_log_shows_each_command(host):
    host.io(Io.FLUSH)
    assert host.take("log") == []
    host.bench.logging = True
    host.io(Io.FLUSH)
    lines = [line for _, line in host.take("log") if "Flush" in line]
    assert [line.split(": ")[1] for line in lines] == ["fetched", "success"]
