"""The ONFI interface. The checker judges each test's trace too."""

import struct

import pytest
from nand_parts import (
    INDEPENDENT,
    ONE_SHOT,
    PAGE,
    PART,
    SUSPENDS,
    bench,
    pattern,
)

from gemflash.nand import Address as At
from gemflash.nand.checker import check
from gemflash.nand.trace import BusTrace


@pytest.fixture
def lawful(tmp_path):
    """Makes a bench, whose trace must break no rule by the end."""
    made = []

    def make(settings=None):
        made.append(PART | (settings or {}))
        return bench(settings, bus_trace=tmp_path / "bus.csv")

    yield make
    assert list(check(tmp_path / "bus.csv", "reference", *made)) == []


def program(port, at, data, confirm=0x10):
    assert port.send(0x80, port.page(at))
    assert port.write(data)
    return port.command(confirm)


def test_program_read_and_erase(lawful):
    nand = lawful()
    port, at = nand.onfi, At(die=1, plane=1, block=5)
    assert port.row(at) == bytes([0b1011_0000, 1, 0])
    program(port, at, pattern(1))
    assert port.status() == 0x80
    assert port.wait().end_ps == (150 + 400 + 51_200 + 125 + 600_000) * 1000
    assert port.status() == 0xE0

    nand.delay(us=1)
    start = port.send(0x00, port.page(at), 0x30).start_ps
    port.wait()
    out = port.read(PAGE)
    assert out.data == pattern(1)
    assert out.end_ps - start == (175 + 100 + 50_000 + 20 + 51_200) * 1000
    assert nand.read(at).data == pattern(1)

    port.send(0x60, port.row(at._replace(page=3)), 0xD0)
    port.wait()
    assert nand.read(at).data == b"\xff" * PAGE
    assert nand.stats()["die0.time.cle"] == 0


def test_polling_and_the_way_back_to_data(lawful):
    nand = lawful()
    port = nand.onfi
    nand.program(At(), pattern(2))
    start = port.send(0x00, port.page(At(), 7), 0x30).end_ps
    port.command(0x70)
    polls = 1
    while not port.read(1).data[0] & port.READY:
        polls += 1
    # Bytes are sampled 25 + 80 ns in, and then every 25 + 100 ns.
    assert polls == 401
    assert nand.now_ps - start == (105 + 400 * 125 + 25) * 1000
    port.command(0x00)
    assert port.read(5).data == pattern(2)[7:12]


def test_random_data_in_and_out(lawful):
    port = lawful().onfi
    port.send(0x80, port.page(At(), 2))
    port.write(b"ab")
    port.send(0x85, port.column(10))
    assert port.write(b"cd").latency_ps == (500 + 50) * 1000
    port.send(0x85, port.page(At(), 0))
    port.write(b"e")
    assert port.command(0x10)
    port.wait()
    port.send(0x00, port.page(At()), 0x30)
    port.wait()
    assert port.read(4).data == b"e\xffab"
    assert port.send(0x05, port.column(9), 0xE0)
    out = port.read(3)
    assert (out.data, out.latency_ps) == (b"\xffcd", (500 + 75) * 1000)


def test_cache_program_and_sequential_cache_read(lawful):
    port = lawful().onfi
    for page in range(3):
        program(port, At(page=page), pattern(page), 0x15 if page < 2 else 0x10)
        port.wait()
        assert port.status() == (0xC0 if page < 2 else 0xE0)
    port.send(0x00, port.page(At()), 0x30)
    for page, opcode in enumerate([0x31, 0x31, 0x3F]):
        port.wait()
        assert port.command(opcode)
        port.wait()
        assert port.read(PAGE).data == pattern(page)


def test_two_plane_copyback_with_changed_bytes(lawful):
    nand = lawful()
    port = nand.onfi
    for plane in 0, 1:
        program(port, At(plane=plane), pattern(plane), 0x11 - plane)
        port.wait()
    for plane, opcode in enumerate([0x32, 0x35]):
        port.send(0x00, port.page(At(plane=plane)), opcode)
        port.wait()
    for plane in 0, 1:
        port.send(0x85, port.page(At(plane=plane, block=2), 4))
        port.write(b"new")
        assert port.command(0x11 - plane)
        port.wait()
    for plane in 0, 1:
        old = pattern(plane)
        copied = nand.read(At(plane=plane, block=2)).data
        assert copied == old[:4] + b"new" + old[7:]


def test_dies_and_ways_work_at_once(lawful):
    port = lawful({"geometry.ways": 2}).onfi
    for die in range(4):
        port.enable(die // 2)
        port.send(0x60, port.row(At(die=die)), 0xD0)
    port.enable(0)
    assert port.wait().end_ps == (2 * 225 + 3_000_000) * 1000
    assert port.status(At(die=1)) == 0xE0
    port.enable(1)
    assert port.wait().end_ps == (4 * 225 + 3_000_000) * 1000


def test_one_shot_word_line_and_slc_prefix(lawful):
    nand = lawful(ONE_SHOT)
    port = nand.onfi
    for page, opcode in enumerate([0x1A, 0x1A, 0x10]):
        assert program(port, At(page=page), pattern(page), opcode)
        port.wait()
    port.command(0xA2)
    program(port, At(block=1), pattern(9))
    assert port.wait().latency_us == 200
    assert nand.read(At(page=1)).data == pattern(1)
    assert nand.read(At(block=1)).data == pattern(9)


def test_suspend_shows_in_status(lawful):
    port = lawful(SUSPENDS).onfi
    port.send(0x60, port.row(At()), 0xD0)
    assert port.send(0x61, port.row(At()))
    assert port.wait().latency_us == 20
    assert port.status() == 0xE4
    assert port.send(0xD2, port.row(At()))
    assert port.wait().latency_ps == (3_000_000 - 200 - 20_000 + 10_000) * 1000
    assert port.status() == 0xE0


def test_status_of_independent_planes(lawful):
    nand = lawful(INDEPENDENT)
    port = nand.onfi
    port.send(0x00, port.page(At(plane=0)), 0x30)
    nand.delay(us=30)
    assert port.send(0x00, port.page(At(plane=1, page=5)), 0x30)
    nand.delay(us=30)
    assert [port.status(At(plane=n)) for n in (0, 1)] == [0xE0, 0x80]
    assert port.send(0x06, port.page(At(plane=0)), 0xE0)
    assert port.read(4)


def test_reset_stops_every_die_of_the_way(lawful):
    nand = lawful()
    port = nand.onfi
    port.send(0x60, port.row(At(die=1)), 0xD0)
    port.send(0x80, port.page(At()))
    port.write(b"lost")
    assert port.command(0xFF)
    assert port.wait().latency_us == 5
    assert nand.read(At(), size=4).data == b"\xff" * 4


def test_read_id(lawful):
    port = lawful().onfi
    port.send(0x90, b"\x20")
    out = port.read(4)
    assert (out.data, out.latency_ps) == (b"ONFI", (80 + 100) * 1000)
    port.send(0x90, b"\x00")
    assert list(port.read(5).data) == [0, 1, 2, 2, 11]


def crc(data):
    value = 0x4F4E
    for byte in data:
        value ^= byte << 8
        for _ in range(8):
            value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value


def test_parameter_page(lawful):
    assert (crc(b"123456789"), crc(b"ONFI" + bytes(250))) == (0x2771, 0x6917)
    port = lawful({"nand.endurance": 3000, "nand.cell": "mlc"}).onfi
    port.send(0xEC, b"\x00")
    assert port.wait().latency_us == 50
    copies = port.read(768).data
    page = copies[:256]
    assert copies == page * 3
    assert page[:4] == b"ONFI" and page[32:44] == b"GEMFLASH    "
    assert struct.unpack_from("<H", page, 254) == (crc(page[:254]),)
    assert struct.unpack_from("<I", page, 80) == (PAGE,)
    assert struct.unpack_from("<IIBBB", page, 92) == (12, 16, 2, 0x23, 2)
    assert page[105] * 10 ** page[106] == 3000
    assert struct.unpack_from("<H", page, 129) == (1 << 4,)
    assert struct.unpack_from("<4H", page, 133) == (600, 3000, 50, 500)
    port.send(0x05, port.column(256 + 32), 0xE0)
    assert port.read(8).data == b"GEMFLASH"


def feature(port, opcode, address):
    assert port.send(opcode, bytes(address))
    assert port.wait().latency_us == 1
    return port.read(4).data


@pytest.mark.parametrize(
    ("rate", "expected"),
    [(40, [0x04, 0]), (200, [0x15, 0]), (400, [0x27, 0]), (2400, [0x33, 1])],
)
def test_feature_01_is_the_timing_mode(lawful, rate, expected):
    port = lawful({"channel.rate": f"{rate}MT/s"}).onfi
    mode = feature(port, 0xEE, [1])
    assert list(mode) == [*expected, 0, 0]
    port.send(0xEF, b"\x01")
    assert port.write(mode)


def test_features_of_a_way_and_of_one_die(lawful):
    port = lawful().onfi
    for opcode, address, value in (0xEF, [0x89], 1), (0xD5, [1, 0x89], 2):
        port.send(opcode, bytes(address))
        assert port.write(bytes([value, 0, 0, 0]))
        port.wait()
    assert [feature(port, 0xD4, [lun, 0x89])[0] for lun in (0, 1)] == [1, 2]


def sense(port, confirm=0x30, at=At(block=1)):  # noqa: B008
    return port.send(0x00, port.page(at), confirm)


def erase(port, confirm=0xD0, plane=0):
    return port.send(0x60, port.row(At(plane=plane)), confirm)


def suspend(port):
    erase(port)
    port.send(0x61, port.row(At()))


def cache_read(port):
    sense(port)
    port.wait()
    port.command(0x31)


def open_program(port):
    return port.send(0x80, port.page(At(page=1)))


# What makes the die busy, for how many ns, and a command that must wait.
WAITS = {
    "tR, data out": (sense, 50_000, lambda port: port.read(1)),
    "tR, read": (sense, 50_000, sense),
    "tR, 31h": (sense, 50_000, lambda port: port.command(0x31)),
    "tR, 05h": (sense, 50_000, lambda port: port.send(5, bytes(2), 0xE0)),
    "tPROG": (lambda port: program(port, At(), b"x"), 600_000, open_program),
    "tBERS": (erase, 3_000_000, erase),
    "tBERS, ID": (erase, 3_000_000, lambda port: port.send(0x90, b"\0")),
    "tBERS, feature": (erase, 3_000_000, lambda port: port.send(0xEE, b"\1")),
    "tDBSY": (
        *(lambda port: erase(port, 0xD1), 500),
        lambda port: erase(port, plane=1),
    ),
    "tRCBSY": (cache_read, 3000, lambda port: port.command(0x3F)),
    "tRCBSY, any page": (cache_read, 3000, lambda port: sense(port, 0x31)),
    "tR behind the cache": (cache_read, 53_000, sense),
    "tPCBSY": (
        lambda port: program(port, At(), b"x", 0x15),
        3000,
        open_program,
    ),
    "tPROG behind the cache": (
        *(lambda port: program(port, At(), b"x", 0x15), 603_000),
        lambda port: sense(port, 0x32),
    ),
    "tFEAT": (
        lambda port: port.send(0xEE, b"\1"),
        1000,
        lambda port: port.read(4),
    ),
    "tRST": (lambda port: port.command(0xFF), 5000, sense),
    "suspend, read": (suspend, 20_000, sense),
    "suspend, resume": (
        suspend,
        20_000,
        lambda port: port.send(0xD2, bytes(3)),
    ),
}


@pytest.mark.parametrize("early", [0, 1])
@pytest.mark.parametrize("wait", WAITS)
def test_busy_is_judged_at_the_first_cycle(wait, early):
    cause, busy_ns, following = WAITS[wait]
    nand = bench(SUSPENDS)
    cause(nand.onfi)
    nand.delay(ps=busy_ns * 1000 - early)
    assert following(nand.onfi).violation == ("die_busy" if early else None)


def test_a_read_of_two_independent_planes_is_traced_for_the_die(tmp_path):
    nand = bench(INDEPENDENT, bus_trace=tmp_path / "bus.csv")
    port = nand.onfi
    port.send(0x00, port.page(At(plane=0)), 0x32)
    port.wait()
    assert port.send(0x00, port.page(At(plane=1)), 0x30)
    rows = BusTrace(tmp_path / "bus.csv")
    assert [row.value for row in rows if row.kind == "busy"][-1] == -1
