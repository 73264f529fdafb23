"""Adapting to what a gem5 offers. Only the last test needs a gem5."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from gemflash.launch import features
from gemflash.launch.binary import Gem5, find_gem5
from gemflash.support.errors import RunError
from gemflash.support.paths import PACKAGE

LATER = Gem5(Path("gem5.opt"), "", "26.0.0.0", [3, 12], "", "", *[True] * 3)


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_the_dialect_and_interfaces_come_from_the_source(tmp_path):
    source = tree(
        tmp_path,
        {
            "SConstruct": "flags = ['-Wall', '-std=c++20']",
            "src/dev/pci/device.hh": "class PciEndpoint;",
            "src/sim/sim_exit.hh": "void exitSimulationLoopClassic();",
        },
    )
    assert features.dialect(source) == "-std=c++20"
    assert features.defines(source, {"x86": False, "arm": True}) == {
        **{"GEMFLASH_X86": 0, "GEMFLASH_ARM": 1, "GEMFLASH_CLASSIC_EXIT": 1},
        **{"GEMFLASH_PCI_ENDPOINT": 1, "GEMFLASH_PCI_UPSTREAM": 0},
    }


def test_only_a_64_bit_call_with_a_function_counts_as_emulated(tmp_path):
    table = """syscallDescs64 = {
        { 0, "first" }, {17, "second",
           some<Function>}, { 18, "third"}, { 19, "fourth", another },
    }; syscallDescs32 = { { 0, "first" }, { 18, "third", narrow } };"""
    source = tree(tmp_path, {"src/arch/riscv/linux/se_workload.cc": table})
    assert features.emulated_calls(source)["riscv"] == [17, 19]


def test_a_processor_gets_a_clock_only_if_it_takes_one():
    clocked = runpy.run_path(str(PACKAGE / "gem5/release.py"))["clocked"]

    class Older:
        def __init__(self, cores):
            self.given = (cores,)

    class Newer:
        def __init__(self, cores, clk_freq):
            self.given = (cores, clk_freq)

    assert clocked(Older, "3GHz", 2).given == (2,)
    assert clocked(Newer, "3GHz", 2).given == (2, "3GHz")


@pytest.mark.parametrize(
    "said, named",
    [
        ("a.cc:9:1: error: 'config' was not declared", "'config' was not"),
        ("AttributeError: no attribute 'pci_bus'", "no attribute 'pci_bus'"),
        ("ImportError: p.so: undefined symbol: _ZN4", "p.so: undefined"),
    ],
)
def test_a_failure_on_an_untested_release_names_what_is_missing(said, named):
    def first_line(gem5):
        with pytest.raises(RunError) as caught, gem5.naming_what_it_lacks():
            raise RunError(f"It failed:\nsome line\n{said}")
        assert str(caught.value).endswith(said)
        return str(caught.value).splitlines()[0]

    assert "v26.0.0.0 lacks an interface" in first_line(LATER)
    assert named in first_line(LATER)
    assert first_line(replace(LATER, version="24.1.0.3")) == "It failed:"


def test_the_real_tables_have_read_and_lack_fsync(needs_gem5):
    calls = features.emulated_calls(Path(find_gem5().source))
    for isa, read, fsync in ("x86", 0, 74), ("arm", 63, 82), ("riscv", 63, 82):
        assert read in calls[isa] and fsync not in calls[isa]
