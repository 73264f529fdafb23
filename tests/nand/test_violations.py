"""A broken rule is named, with its address, and changes no stored data."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nand_parts import (
    CACHED,
    INDEPENDENT,
    ONE_SHOT,
    PAGE,
    SUSPENDS,
    bench,
    pattern,
)

from gemflash import InputError
from gemflash.nand import Address as At

ZEROS = bytes(PAGE)
WORN = {"nand.endurance": 5, "wear.pe_cycles": 5}
FRESH = At(block=2)


def contents(nand):
    nand.onfi.command(0xFF)
    nand.onfi.wait()
    everything = ("read", 0, nand.geometry.capacity // 4 * 2)
    return nand.play([everything])[0].data


def load(port, at, confirm, opener=0x80):
    steps = port.send(opener, port.page(at)), port.write(ZEROS)
    last = port.command(confirm)
    port.wait()
    assert all(steps) or last.violation == steps[1].violation
    return last


def two_planes(first, second):
    def act(nand):
        assert load(nand.onfi, first, 0x11)
        return load(nand.onfi, second, 0x10)

    return act


def copy_across_planes(nand):
    nand.onfi.send(0x00, nand.onfi.page(At()), 0x35)
    nand.onfi.wait()
    return load(nand.onfi, At(plane=1, block=2), 0x10, opener=0x85)


def erase_while_busy(nand):
    nand.onfi.send(0x00, nand.onfi.page(At()), 0x30)
    refused = nand.onfi.send(0x60, nand.onfi.row(At()), 0xD0)
    nand.onfi.wait()
    return refused


def erase_inside_a_program(nand):
    nand.onfi.send(0x80, nand.onfi.page(FRESH))
    nand.onfi.write(ZEROS)
    return nand.onfi.send(0x60, nand.onfi.row(At()), 0xD0)


def transaction_inside_a_program(nand):
    assert load(nand.onfi, FRESH, 0x11)
    return nand.erase(At())


def change_timing_mode(nand):
    nand.onfi.send(0xEF, b"\x01")
    return nand.onfi.write(bytes(4))


# Pages 0 and 1 of block 0 hold data. Each case: settings, act, name, address.
CASES = {
    "twice": (
        {},
        lambda n: n.program(At(page=1), ZEROS),
        "too_many_programs",
        At(page=1),
    ),
    "twice, by cycles": (
        {},
        lambda n: load(n.onfi, At(page=1), 0x10),
        "too_many_programs",
        At(page=1),
    ),
    "backwards": (
        {},
        lambda n: n.program(At(), ZEROS),
        "out_of_order_program",
        At(),
    ),
    "a gap": (
        {},
        lambda n: load(n.onfi, At(page=3), 0x15),
        "out_of_order_program",
        At(page=3),
    ),
    "a copy out of order": (
        {},
        lambda n: n.copyback(At(), At(page=5)),
        "out_of_order_program",
        At(page=5),
    ),
    "worn": (WORN, lambda n: n.erase(At()), "erase_past_endurance", At()),
    "worn, by cycles": (
        WORN,
        lambda n: n.onfi.send(0x60, n.onfi.row(At()), 0xD0),
        "erase_past_endurance",
        At(),
    ),
    "bad block": (
        {"nand.bad_blocks": 7},
        lambda n: n.program(FRESH, ZEROS),
        "bad_block",
        FRESH,
    ),
    "one plane twice": (
        {},
        two_planes(FRESH, At(block=1)),
        "plane_addressing",
        At(block=1),
    ),
    "pages that differ": (
        {},
        two_planes(At(page=2), At(plane=1)),
        "plane_addressing",
        At(plane=1),
    ),
    "one bad plane of two": (
        {},
        two_planes(At(plane=1), At()),
        "out_of_order_program",
        At(),
    ),
    "across planes": (
        {},
        lambda n: n.copyback(At(), At(plane=1)),
        "plane_addressing",
        At(plane=1),
    ),
    "across planes, by cycles": (
        {},
        copy_across_planes,
        "plane_addressing",
        At(plane=1, block=2),
    ),
    "no such page": (
        {},
        lambda n: load(n.onfi, At(page=12), 0x10),
        "bad_address",
        At(page=12),
    ),
    "no such block": (
        {},
        lambda n: n.erase(At(block=8)),
        "bad_address",
        At(block=8),
    ),
    "no such source": (
        {},
        lambda n: n.copyback(At(block=9), FRESH),
        "bad_address",
        At(block=9),
    ),
    "off the page": (
        {},
        lambda n: n.program(FRESH, ZEROS, column=1),
        "bad_address",
        FRESH,
    ),
    "busy": ({}, erase_while_busy, "die_busy", At()),
    "a lone confirm": (
        {},
        lambda n: n.onfi.command(0xD0),
        "wrong_sequence",
        At(),
    ),
    "a short address": (
        {},
        lambda n: n.onfi.send(0x60, bytes(2), 0xD0),
        "wrong_sequence",
        At(),
    ),
    "a long address": (
        {},
        lambda n: n.onfi.send(0x60, bytes(4), 0xD0),
        "wrong_sequence",
        At(),
    ),
    "the wrong confirm": (
        {},
        lambda n: n.onfi.send(0x60, bytes(3), 0x10),
        "wrong_sequence",
        At(),
    ),
    "lone data": ({}, lambda n: n.onfi.write(ZEROS), "wrong_sequence", At()),
    "nested": ({}, erase_inside_a_program, "wrong_sequence", At()),
    "nested transaction": (
        {},
        transaction_inside_a_program,
        "wrong_sequence",
        At(),
    ),
    "a copy of nothing": (
        {},
        lambda n: load(n.onfi, FRESH, 0x10, 0x85),
        "wrong_sequence",
        FRESH,
    ),
    "an unknown opcode": (
        {},
        lambda n: n.onfi.command(0x42),
        "unsupported_command",
        At(),
    ),
    "no suspend": (
        {},
        lambda n: n.onfi.send(0x61, bytes(3)),
        "unsupported_command",
        At(),
    ),
    "another timing mode": (
        {},
        change_timing_mode,
        "unsupported_command",
        At(),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_violation_is_reported_and_changes_nothing(case):
    changes, act, name, address = CASES[case]
    nand = bench(changes)
    for page in 0, 1:
        assert nand.program(At(page=page), pattern(page))
    before = contents(nand)
    outcome = act(nand)
    assert not outcome
    assert (outcome.violation, outcome.address) == (name, address)
    assert str(outcome) == f"{name} at {address}"
    assert nand.onfi.status(At()) == 0xE1
    assert nand.onfi.status(At(die=1)) == 0xE0
    assert nand.stats()["die0.violations"] == 1
    assert contents(nand) == before
    assert nand.program(At(page=2)) and nand.onfi.status() == 0xE0


def test_partial_programs_clear_bits_up_to_their_limit():
    nand = bench({"nand.programs_per_page": 2})
    assert nand.program(At(), b"\x0f\x33") and nand.program(At(), b"\x3c")
    assert nand.program(At(), b"\0").violation == "too_many_programs"
    assert nand.read(At(), size=3).data == b"\x0c\x33\xff"


def test_the_last_erase_is_allowed():
    nand = bench(WORN | {"wear.pe_cycles": 4})
    assert nand.erase(At()) and not nand.erase(At())


def test_a_media_failure_is_no_violation():
    nand = bench({"nand.program_fail_rate": 1})
    outcome = nand.program(FRESH, ZEROS)
    assert (outcome.failed, outcome.violation) == (True, None)
    assert str(outcome) == "media_failure at die 0 plane 0 block 2 page 0"
    assert nand.onfi.status(FRESH) == 0xE1
    assert nand.onfi.status(At(plane=1)) == 0xE0


def cycles_amid_transactions(nand):
    with nand.together():
        nand.onfi.command(0x70)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda n: n.read(At(die=2)), "no die 2; use 0 to 1"),
        (lambda n: n.read(At(page=-1)), "page: cannot use -1"),
        (lambda n: n.read(3), "give an Address"),
        (lambda n: n.read(At(), size=0), "between 1 byte and"),
        (lambda n: n.program(At(), "text"), "give bytes"),
        (lambda n: n.program(At(), b""), "between 1 byte and"),
        (lambda n: n.erase(At(), priority="read"), "only a read"),
        (lambda n: n.copyback(At(), At(die=1)), "no command joins two dies"),
        (lambda n: n.delay(us=-1), "give 0 or more"),
        (lambda n: n.delay(us=1e30), "at most a day"),
        (lambda n: n.onfi.command(256), "opcode: cannot use 256"),
        (lambda n: n.onfi.enable(1), "no way 1"),
        (lambda n: n.onfi.row(At(page=16)), "page: cannot use 16"),
        (lambda n: n.play([], scheduler="x"), "die-first, plane-first"),
        (lambda n: n.play([("read", 2**40, 1)]), "ends beyond the channel"),
        (cycles_amid_transactions, "outside the `together` block"),
    ],
)
def test_bad_input_is_explained_and_the_bench_goes_on(act, message):
    nand = bench()
    with pytest.raises(InputError, match=message):
        act(nand)
    assert nand.program(At(), b"ok") and nand.read(At(), size=2).data == b"ok"


def test_data_is_never_dropped_in_silence():
    with pytest.raises(InputError, match="keep_data=True"):
        bench(keep_data=False).program(At(), b"lost")


FEATURES = st.sets(
    st.sampled_from(range(6)).map(
        lambda n: tuple(
            [
                *(CACHED, ONE_SHOT, SUSPENDS, INDEPENDENT),
                {"channel.status": "ics"},
                {"nand.programs_per_page": 2},
            ][n].items()
        )
    )
).map(lambda chosen: dict(itertools.chain(*chosen)))
OPCODES = bytes.fromhex(
    "0005061011151a20303132353f606170788085 90a2d0d1d2d4d5e0eceeefff"
)
PLACES = st.builds(
    At, *map(st.sampled_from, ([0, 1], [0, 1], [0, 1], [0, 0, 1, 3, 12]))
)


@settings(max_examples=150)
@given(
    FEATURES,
    st.lists(
        st.tuples(
            st.sampled_from(OPCODES),
            st.sampled_from(OPCODES),
            PLACES,
            st.integers(0, 255),
        ),
        min_size=10,
        max_size=40,
    ),
)
def test_no_cycles_can_wedge_a_die(features, steps):
    nand = bench(features)
    port = nand.onfi
    for first, second, at, choice in steps:
        address = [b"", b"\0", port.column(9), port.row(at), port.page(at)]
        port.send(first, address[min(choice % 8, 4)])
        if choice & 8:
            port.write(bytes(4))
        port.command(second)
        if choice & 16:
            port.wait()
        if choice & 32:
            port.read(3)
        if choice > 200:
            with nand.together():
                nand.read(at._replace(plane=0))
                nand.read(at._replace(plane=1))
    port.command(0xFF)
    port.wait()
    data = pattern(3, PAGE * nand.geometry.word_line_pages)
    assert nand.erase(At()) and nand.program(At(), data)
    assert nand.read(At()).data == data[:PAGE]


@settings(max_examples=150)
@given(
    FEATURES,
    st.lists(
        st.tuples(st.sampled_from("rrpppnnnecw"), PLACES, PLACES),
        min_size=15,
        max_size=50,
    ),
)
def test_transactions_agree_with_a_table_of_pages(features, steps):
    nand = bench(features | {"nand.programs_per_page": 1})
    together = nand.geometry.word_line_pages
    blocks, expected = {}, []

    def page_of(at):
        pages = blocks.get(at[:3], [])
        return pages[at.page] if at.page < len(pages) else b"\xff" * PAGE

    with nand.together():
        for n, (verb, at, other) in enumerate(steps):
            pages = blocks.setdefault(at[:3], [])
            if verb in "nc":
                at = at._replace(page=len(pages))
            legal, data = at.page == len(pages) < 12, b""
            if verb == "w":
                nand.delay(us=100)
                # This read may pass or suspend writes. No block 5 is written.
                at = other._replace(block=5, page=0)
                outcome = nand.read(at, priority="read")
                legal, data = True, page_of(at)
            elif verb == "r":
                outcome, legal, data = nand.read(at), at.page < 12, page_of(at)
            elif verb == "e":
                outcome, legal = nand.erase(at), True
                pages.clear()
            elif verb == "c":
                source = other._replace(die=at.die)
                outcome = nand.copyback(source, at)
                legal &= source.plane == at.plane and source.page < 12
                legal &= together == 1
                pages += [page_of(source)] * legal
            else:
                new = [bytes([n, i]) * (PAGE // 2) for i in range(together)]
                outcome = nand.program(at, b"".join(new))
                pages += new * legal
            expected.append((outcome, legal, data))
    for outcome, legal, data in expected:
        assert bool(outcome) == legal
        assert not legal or outcome.data == data


@pytest.mark.parametrize("scheduler", ["die-first", "plane-first"])
@pytest.mark.parametrize("features", [{}, CACHED | ONE_SHOT])
def test_a_scheduler_reaches_every_byte_once(scheduler, features):
    nand = bench(features | {"geometry.blocks": 2, "geometry.dies": 3})
    size = nand.geometry.capacity
    data = b"".join(n.to_bytes(4) for n in range(size // 4))
    assert all(nand.play([("write", 0, data)], scheduler=scheduler))
    (read,) = nand.play([("read", 5, size - 9)], scheduler=scheduler)
    assert read.data == data[5:-4]
