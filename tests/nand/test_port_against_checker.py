"""On random commands, the dies and the checker object to the same ones."""

import random

import pytest
from nand_parts import INDEPENDENT, ONE_SHOT, PART, SUSPENDS, bench

from gemflash.nand import Address
from gemflash.nand.checker import check


def random_command(rng, port):
    """A list of steps. Most are well formed, and many untimely."""
    at = Address(*(rng.choice([0, 0, 1]) for _ in range(4)))
    page, row = port.page(at, rng.choice([0, 9, 2046])), port.row(at)
    send, data = port.send, (port.write, bytes(4))
    ends_program = send, rng.choice([0x10, 0x10, 0x11, 0x15, 0x1A])
    return rng.choice(
        [
            [(send, 0x00, page, rng.choice([0x30, 0x30, 0x31, 0x32, 0x35]))],
            [(send, 0x00, page, 0x30)],
            [(send, rng.choice([0x31, 0x3F]))],
            [(send, 0x05, page[:2], 0xE0), (port.read, 4)],
            [(send, 0x06, page, 0xE0), (port.read, 4)],
            [(send, 0x80, page), data, ends_program],
            [(send, 0x80, page), data, (send, 0x85, page[:2]), ends_program],
            [(send, 0xA2), (send, 0x80, page), data, ends_program],
            [(send, 0x85, page), ends_program],
            [(send, 0x60, row, rng.choice([0xD0, 0xD0, 0xD1]))],
            [(send, rng.choice([0x61, 0xD2]), row)],
            [(send, 0x70), (port.read, 1)],
            [(send, 0x78, row), (port.read, 1), (send, 0x00), (port.read, 4)],
            [(send, 0x90, b"\x20"), (port.read, 4)],
            [(send, 0xEC, b"\0"), (port.wait,), (port.read, 4)],
            [(send, 0xD4, bytes([at.die, 2])), (port.wait,), (port.read, 4)],
            [(send, 0xEF, b"\x02"), data],
            [(send, 0xFF)],
        ]
    )


def play(settings, seeds, trace):
    """Returns the first outcome that is a violation, if there is one."""
    nand = bench(settings, bus_trace=trace)
    # The checker knows a block's next page only once it has seen it erased.
    for die, plane, block in ((n % 2, n // 2 % 2, n // 4) for n in range(8)):
        nand.erase(Address(die, plane, block))
    for seed in seeds:
        rng = random.Random(seed)
        if rng.random() < 0.6:
            nand.onfi.wait()
        nand.delay(us=rng.choice([0, 0, 1, 30, 700]))
        for step, *arguments in random_command(rng, nand.onfi):
            if not (outcome := step(*arguments)):
                return outcome
    return None


@pytest.mark.parametrize(
    "seed",
    [
        *range(8),
        *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 200)),
    ],
)
def test_they_agree(tmp_path, seed):
    settings = (
        PART | [{}, SUSPENDS, INDEPENDENT | SUSPENDS, ONE_SHOT][seed % 4]
    )
    trace, accepted = tmp_path / "bus.csv", []
    # A one-shot die refuses nearly every random program, so it gets more.
    tries = 95 if seed % 4 == 3 else 60
    for command in range(100 * seed, 100 * seed + tries):
        refusal = play(settings, [*accepted, command], trace)
        findings = list(check(trace, "reference", settings))
        # A die looks only at the plane of a 06h. The checker is stricter.
        if refusal is not None or not any(
            "was read" in f.text for f in findings
        ):
            assert bool(findings) == (refusal is not None), (refusal, findings)
        if refusal is None and not findings:
            accepted.append(command)
    assert 10 < len(accepted) < tries
