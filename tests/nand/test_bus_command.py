"""`gemflash bus`: the checker and the waveform, as a user runs them."""

import ast
import json
import shutil
import subprocess
from collections import defaultdict

import pytest
from nand_parts import PART, SUSPENDS, bench
from vcd.reader import TokenKind, tokenize

from gemflash.nand import Address as At
from gemflash.support.paths import PACKAGE

DRIVE = ["--drive=reference", *(f"--set={k}={v}" for k, v in PART.items())]


@pytest.fixture
def trace(tmp_path):
    """Die 1 starts a read inside die 0's program burst."""
    path = tmp_path / "bus.csv"
    nand = bench({"channel.status": "dcs"}, bus_trace=path)
    with nand.together():
        nand.program(At())
        nand.delay(ns=1560)
        nand.read(At(die=1), size=4)
    return path


def signals(path):
    """Each signal's changes, as (ns, level)."""
    names, changes, scope, time = {}, defaultdict(list), [], 0
    with path.open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scope.append(token.data.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scope.pop()
            elif token.kind is TokenKind.VAR:
                name = ".".join([*scope[1:], token.data.reference])
                names[token.data.id_code] = name
            elif token.kind is TokenKind.CHANGE_TIME:
                time = token.data / 1000
            elif token.kind.name in ("CHANGE_SCALAR", "CHANGE_VECTOR"):
                level = token.data.value
                level = int(level) if level in ("0", "1") else level
                changes[names[token.data.id_code]].append((time, level))
    return changes


def test_waveform(command, trace, tmp_path):
    assert command("bus", trace, "--vcd", tmp_path / "bus.vcd")[0] == 0
    seen = signals(tmp_path / "bus.vcd")
    assert seen["CLE"][:2] == [(0, 1), (25, 0)]
    assert seen["ALE"][:3] == [(0, 0), (25, 1), (150, 0)]
    assert seen["DQ"][:4] == [(0, 0x80), (25, 0), (150, "z"), (550, "x")]
    assert seen["WE_n"][:3] == [(0, 0), (12.5, 1), (25, 0)]
    assert seen["way0.CE_n"] == [(0, 0)]
    # The pause comes after 21 words. The read's command takes 275 ns, and the
    # change of column 650.
    assert seen["sneak"] == [(0, 0), (1600, 1), (2525, 0)]
    assert seen["way0.die1.RB_n"] == [(0, 1), (1875, 0), (51_875, 1)]
    programs = 2525 + (2048 - 42) * 25 + 125
    assert seen["way0.RB_n"][3:] == [(programs, 0), (programs + 600_000, 1)]


def test_a_suspended_die_shows_ready(command, tmp_path):
    port = bench(SUSPENDS, bus_trace=tmp_path / "bus.csv").onfi
    port.send(0x60, bytes(3), 0xD0)
    port.send(0x61, bytes(3))
    command("bus", tmp_path / "bus.csv", "--vcd", tmp_path / "bus.vcd")
    seen = signals(tmp_path / "bus.vcd")
    assert seen["way0.RB_n"] == [(0, 1), (225, 0), (20_425, 1)]


@pytest.mark.skipif(not shutil.which("vcd2fst"), reason="GTKWave is absent")
def test_gtkwave_reads_the_waveform(command, trace, tmp_path):
    ours, packed, theirs = (tmp_path / n for n in ("a.vcd", "a.fst", "b.vcd"))
    command("bus", trace, "--vcd", ours)
    subprocess.run(["vcd2fst", ours, packed], check=True)
    subprocess.run(["fst2vcd", packed, "-o", theirs], check=True)
    for name in "CLE", "ALE", "sneak", "way0.RB_n", "way0.CE_n":
        assert signals(theirs)[name] == signals(ours)[name]


def test_check(command, trace):
    status, out, _ = command(
        "bus", trace, "--check", *DRIVE, "--set=channel.status=dcs"
    )
    assert (status, out) == (0, "33 rows; rules broken: none\n")
    status, out, _ = command("bus", trace, "--check", *DRIVE)
    assert status == 1
    assert out.startswith(f"{trace}:11: sneak_scheme: channel 0 way 0 die 0")
    status, out, _ = command("bus", trace, "--check", *DRIVE, "--json")
    assert json.loads(out)["broken"] == {"sneak_scheme": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# gemflash", "", ":1: not a bus trace"),
        (
            "trace 1",
            "trace 2",
            ":1: this gemflash reads bus traces of version",
        ),
        ("ways=1", "ways=x", ":3: cannot read the channel's geometry"),
        ("0,0,25000,cmd,0,0,128", "0,0,25", ":4: cannot read the row"),
        ("0,0,25000,cmd", "0,0,25000,wink", ":4: the kind is unknown"),
        ("0,0,25000,cmd", "5,0,25000,cmd", ":4: no '# channel=' line"),
        ("cmd,0,0,128", "cmd,0,2,128", ":4: the channel has no such way"),
        ("cmd,0,0,128", "cmd,0,0,256", ":4: no cmd has this value"),
    ],
)
def test_a_damaged_trace_is_explained(command, trace, old, new, message):
    trace.write_text(trace.read_text().replace(old, new, 1))
    picture = trace.with_suffix(".vcd")
    for options in ["--check", *DRIVE], ["--vcd", picture]:
        status, _, errors = command("bus", trace, *options)
        assert status == 2 and f"{trace}{message}" in errors
    assert not picture.exists()


def test_bad_options_are_explained(command, trace, tmp_path):
    for options, message in [
        ([], "give --check or --vcd"),
        (["--vcd", trace], "is the trace"),
        (["--vcd", tmp_path], "cannot write"),
        (["--vcd", tmp_path / "a", "--channel", 3], "no such channel"),
        (["--check"], "give the run's --drive"),
    ]:
        status, _, errors = command("bus", trace, *options)
        assert status == 2 and message in errors


def test_the_checker_takes_nothing_from_the_model():
    allowed = {"", "settings", "support.errors", "trace"}
    files = list((PACKAGE / "nand/checker").glob("*.py"))
    allowed |= {file.stem for file in files}
    imported = {
        node.module or ""
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom) and node.level
    }
    assert "datasheet" in imported and imported <= allowed
