"""docs/tutorial.md, run as it stands, and what it concludes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gemflash.studies.sweep import load
from gemflash.support.paths import PACKAGE, ROOT


def run_page(name):
    """What its sh and python blocks print."""
    page = (ROOT / "docs" / name).read_text()
    command = 'python="$0"; gemflash() { "$python" -m gemflash "$@"; }\n'
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "text":
            assert set(code.splitlines()) <= set(printed.splitlines())
            continue
        printed += subprocess.check_output(
            ["sh", "-ec", command + code, sys.executable]
            if language == "sh"
            else [sys.executable, "-c", code],
            env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
            text=True,
        )
    return printed


def numbers(pattern, text):
    return [float(n.replace(",", "")) for n in re.findall(pattern, text)]


def tails(folder):
    return [row["latency_us.read.p99"] for row in load(folder).summary()]


def test_sneaking_does_not_help_a_worn_drives_tail():
    printed = run_page("tutorial.md")
    new, worn, _ = numbers(r"Read latency.* p99 ([\d,.]+),", printed)
    assert (round(new, -2), round(worn, -2)) == (300, 1400)
    slowest = re.findall(r"Slowest 1% +(retry .*)", printed)[0]
    stages = numbers(r"([\d,]+\.\d)", slowest)
    assert stages[0] / sum(stages) == pytest.approx(0.8, abs=0.05)

    found = tails("sneaking")
    pins, polls, interrupts = (found[at + 1] / found[at] for at in (0, 2, 4))
    assert pins == pytest.approx(1, abs=0.01)
    assert polls == pytest.approx(4 / 3, abs=0.03)
    assert 1 < interrupts < 1.02
    for run in load("sneaking").documents:
        sneaks = sum(channel["sneaks"] for channel in run["stats"]["channels"])
        assert bool(sneaks) == run["point"]["channel.sneaking"]
        tail = run["tail_breakdown_us"]
        assert tail["retry"] > sum(tail.values()) / 2
    assert "The slowest 1%" in Path("sneaking.html").read_text()

    month, year = tails("age")
    assert month / year == pytest.approx(1 / 3, abs=0.05)
    assert Path("dcs.pftrace").stat().st_size
