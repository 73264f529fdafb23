"""The checker, on traces that are written out here and not by the model."""

import pytest
from nand_parts import INDEPENDENT, ONE_SHOT, PART, SUSPENDS

from gemflash import InputError
from gemflash.nand.checker import RULES, check

HEADER = """\
# gemflash bus trace 1
channel,start_ps,end_ps,kind,way,die,value
# channel=0 ways=1 dies=2 planes=2 blocks=8 pages=12 page_size=2048
"""


def rows(script, early, byte_ps):
    """`30h` is an opcode, `@0a0b` an address and `+100` a wait in ns. A word
    that ends in ! is the one under test, which is `early` ps shorter.
    """
    time = die = 0
    for word in script.split():
        less, word = early * word.endswith("!"), word.rstrip("!")
        kind, _, value = word.partition(":")
        if word[0] == "+":
            time += round(float(word) * 1000) - less
        elif kind == "die":
            die = int(value)
        elif kind == "busy":
            yield time, time + int(value) * 1000 - less, kind, die, -1
        elif kind == "pause":
            yield time, time, kind, die, value
        else:
            if word[0] == "@":
                kind, values = "addr", bytes.fromhex(word[1:])
            elif value:
                values = [int(value, 16 if kind == "status" else 10)]
            else:
                kind, values = "cmd", [int(word[:-1], 16)]
            for value in values:
                length = value * byte_ps if kind[0] == "d" else 25_000
                yield time, time + length - less, kind, die, value
                time += length - less


@pytest.fixture
def broken(tmp_path):
    def judge(script, settings=None, early=0):
        settings = PART | (settings or {})
        byte_ps = 10**6 // int(settings["channel.rate"].removesuffix("MT/s"))
        trace = tmp_path / "bus.csv"
        trace.write_text(
            HEADER
            + "".join(
                f"0,{start},{end},{kind},0,{die},{value}\n"
                for start, end, kind, die, value in rows(
                    script, early, byte_ps
                )
            )
        )
        return [found.rule for found in check(trace, "reference", settings)]

    return judge


# A row is, from its lowest bits: 4 of page, 1 of plane, 3 of block, the die.
READ = "00h @0000000000 30h +100 busy:50000"
SENSED = f"{READ} +50020"
SELECT = "06h @0000000000 E0h +500"
LOAD = "80h @0000000000 +400 din:8"
PROGRAM = f"{LOAD} 10h +100 busy:600000"
ERASE = "60h @000000 D0h +100 busy:3000000"
ELSEWHERE = "00h @0000200000 30h +100 busy:50000"
OTHER_DIE = "die:1 60h @000100 D0h +100 busy:3000000 die:0"
SUSPEND = f"{ERASE} 61h @000000 +100 busy:20000"
DDR = {"channel.rate": "800MT/s"}
WOCS, PCS = {"channel.status": "wocs"}, {"channel.status": "pcs"}
DCS, ICS = {"channel.status": "dcs"}, {"channel.status": "ics"}

TIMINGS = [
    ("overlap", "60h +0! @000000 D0h +100 busy:3000000", {}),
    ("tWC", "70h!", {}),
    ("tWC", "78h @0000 @00!", {}),
    ("tRC", "70h +80 status:E0!", {}),
    ("data_rate", f"{SENSED} dout:8!", {}),
    ("data_rate", "80h @0000000000 +400 din:8!", {}),
    ("tWB", f"{ERASE} +0! 70h", {}),
    ("tWHR", "70h +80! status:E0", {}),
    ("tWHR", "78h @000000 +80! status:E0", {}),
    ("tWHR", "90h @20 +80! dout:4", {}),
    ("tWHR", f"{SENSED} 70h +80 status:E0 +100 00h +80! dout:4", {}),
    ("tRHW", f"{SENSED} dout:8 +100! 70h", {}),
    ("tRHW", "70h +80 status:E0 +100! 70h", {}),
    ("tRHW", f"{SENSED} +25 dout:8 +115! 70h", DDR),
    ("tWPST", "80h @0000000000 +437 din:8 +31.5! 10h +100 busy:600000", DDR),
    ("tADL", "80h @0000000000 +400! din:8", {}),
    ("tADL", "80h @0000000000 +437! din:8", DDR),
    ("tADL", "D5h @0089 +400! din:4 +100 busy:1000", {}),
    ("tCCS", f"{SENSED} {SELECT}! dout:8", {}),
    ("tCCS", f"{SENSED} 05h @0400 E0h +500! dout:8", {}),
    ("tCCS", f"{LOAD} 85h @2000 +500! din:8", {}),
    ("tCCS", f"{LOAD} 85h @2000000000 +500! din:8", {}),
    ("tRR", f"{SENSED}! dout:8", {}),
    ("tR", f"{READ} +50000! {SELECT}", {}),
    ("tR", f"{READ} +50000! {SELECT}", INDEPENDENT),
    ("tR", f"{SENSED} 31h +100 busy:3000 +53000! {ELSEWHERE}", {}),
    (
        "tR",
        "ECh @00 +100 busy:50000 die:1 busy:50000 +50000! 05h @0000 E0h",
        {},
    ),
    ("tPROG", f"{PROGRAM} +600000! {READ}", {}),
    ("tPROG", f"{LOAD} 15h +100 busy:3000 +603000! {READ}", {}),
    ("tBERS", f"{ERASE} +3000000! {READ}", {}),
    ("tDBSY", f"{LOAD} 11h +100 busy:500 +500! 80h @0000100000", {}),
    ("tDBSY", f"{LOAD} 1Ah +100 busy:500 +500! 80h @0000010000", ONE_SHOT),
    ("tCBSY", f"{LOAD} 15h +100 busy:3000 +3000! 80h @0000010000", {}),
    ("tCBSY", f"{SENSED} 31h +100 busy:3000 +3000! {SELECT}", {}),
    ("tFEAT", f"D5h @0089 +400 din:4 +100 busy:1000 +1000! {READ}", {}),
    ("tRST", f"FFh +100 busy:5000 die:1 busy:5000 die:0 +5000! {READ}", {}),
    ("tSUSPEND", f"{SUSPEND} +20000! {ELSEWHERE}", SUSPENDS),
    (
        "tBERS",
        f"{SUSPEND} +20000 D2h @000000 +100 busy:2989800 +2989800! {READ}",
        SUSPENDS,
    ),
    ("ready_pin", f"{READ}!", {}),
    ("ready_pin", f"{PROGRAM}!", {}),
    ("ready_pin", f"{ERASE}!", {}),
    ("status_byte", f"{READ} 70h +49975! status:E0", {}),
    ("status_byte", f"{LOAD} 15h +100 busy:3000 70h +602975! status:E0", {}),
    # The other die holds the shared pin low until its erase ends.
    ("unobserved", f"{READ} {OTHER_DIE} +3000000! {SELECT}", WOCS),
]


@pytest.mark.parametrize(("rule", "script", "settings"), TIMINGS)
def test_on_time_passes_and_one_tick_early_does_not(
    broken, rule, script, settings
):
    assert broken(script, settings) == []
    assert broken(script, settings, early=1) == [rule]


PAUSED = f"{SENSED} {SELECT} dout:8 pause:24 +100"
RESUME = "06h @0800000000 E0h +500 dout:24"
POLL = "78h @000000 +80 status:E0 +100"
BOTH = f"die:1 00h @0000000100 30h +100 busy:50000 die:0 {PAUSED}"
TWICE = (
    f"{PROGRAM} +600000 80h @0000 @{{}}0000 +400 din:8 10h +100 busy:600000"
)
PLANES = "60h @000000 D1h +100 busy:500 +500 60h @{}0000 D0h +100 busy:3000000"

# The rule, a script with a gap, and a right and a wrong way to fill it.
FAULTS = [
    ("sequence", "{}", ERASE, "D0h", {}),
    ("sequence", "{} dout:8", SENSED, "", {}),
    ("sequence", "60h @{} 70h", "000000 D0h +100 busy:3000000", "0000", {}),
    ("sequence", f"{SUSPEND} +20000 {{}}", ELSEWHERE, READ, SUSPENDS),
    (
        "sequence",
        f"{LOAD} {{}}",
        "1Ah +100 busy:500",
        "10h +100 busy:600000",
        ONE_SHOT,
    ),
    ("address", "78h @{}", "0b0000", "0c0000", {}),
    ("address", "78h @{}", "000000", "000100", {}),
    ("address", f"{SENSED} dout:{{}}", "2048", "2049", {}),
    ("address", f"{SENSED} 06h @0000{{}}0000 E0h", "00", "01", {}),
    ("plane_addressing", PLANES, "10", "20", {}),
    (
        "plane_addressing",
        f"{LOAD} 11h +100 busy:500 +500 80h @0000{{}}0000",
        "10",
        "11",
        {},
    ),
    (
        "plane_addressing",
        "00h @0000000000 35h +100 busy:50000 +50000 85h @0000{}0000",
        "20",
        "30",
        {},
    ),
    ("page_order", TWICE, "01", "02", {}),
    ("program_count", TWICE, "01", "00", {}),
    ("ready_pin", "60h @000000 D0h +100 {} 70h", "busy:3000000", "", {}),
    ("status_byte", "70h +80 status:{}", "E0", "80", {}),
    ("status_byte", "70h +80 status:{}", "E0", "E1", {}),
    (
        "status_byte",
        f"{SUSPEND} +20000 70h +80 status:{{}}",
        "E4",
        "E0",
        SUSPENDS,
    ),
    ("unobserved", f"{READ} {OTHER_DIE} +50000 {{}} {SELECT}", POLL, "", WOCS),
    ("unobserved", f"{SENSED} {{}} {SELECT}", POLL, "", ICS),
    (
        "unobserved",
        f"{READ} {{}} {SELECT}",
        f"+50000 {POLL}",
        "78h @000000 +80 status:80 +50000",
        ICS,
    ),
    (
        "sneak_scheme",
        f"{SENSED} dout:8 {{}} +100 {RESUME}",
        "",
        "pause:24",
        WOCS,
    ),
    (
        "sneak_word",
        f"{SENSED} dout:{{}}00000000 E0h +500 dout:2",
        "8 pause:2 +100 06h @08",
        "7 pause:2 +100 06h @07",
        DCS,
    ),
    (
        "sneak_traffic",
        f"{PAUSED} {{}} {RESUME}",
        f"{POLL} {OTHER_DIE}",
        "die:1 80h @0000000100 die:0",
        PCS,
    ),
    (
        "sneak_traffic",
        f"{BOTH} {{}} {RESUME}",
        "",
        "die:1 dout:2 +100 die:0",
        DCS,
    ),
    (
        "sneak_traffic",
        f"{PAUSED} {{}} {RESUME}",
        "",
        "00h @0000100000 30h +100 busy:50000 +50000",
        DCS,
    ),
    ("sneak_resume", f"{PAUSED} {{}}", RESUME, "dout:24", DCS),
    ("sneak_resume", f"{PAUSED} {{}}", RESUME, "", DCS),
    (
        "sneak_resume",
        f"{PAUSED} 06h @{{}}00000000 E0h +500 dout:24",
        "08",
        "06",
        DCS,
    ),
    (
        "sneak_resume",
        f"{PAUSED} 06h @0800000000 E0h +500 dout:{{}}",
        "24",
        "22",
        DCS,
    ),
    (
        "sneak_resume",
        f"{LOAD} pause:4 85h @{{}}00000000 +500 din:4",
        "08",
        "00",
        DCS,
    ),
]


@pytest.mark.parametrize(
    ("rule", "script", "right", "wrong", "settings"), FAULTS
)
def test_a_fault_is_caught(broken, rule, script, right, wrong, settings):
    assert broken(script.format(right), settings) == []
    assert broken(script.format(wrong), settings) == [rule]


def test_every_rule_is_shown_to_catch_something():
    assert {case[0] for case in TIMINGS + FAULTS} == set(RULES)


def test_a_trace_of_another_drive_is_refused(broken):
    with pytest.raises(InputError, match=r"geometry\.pages=12, not 16"):
        broken("70h", {"geometry.pages": 16})
