"""What a gem5 offers, as read from its source and not from its version."""

import re
from pathlib import Path

# By ISA: the file with the table of system calls, and where that starts.
_CALL_TABLES = {
    "x86": ("x86/linux/syscall_tbl64.cc", "syscallDescs64"),
    "arm": ("arm/linux/se_workload.cc", "SyscallTable64(int base)"),
    "riscv": ("riscv/linux/se_workload.cc", "syscallDescs64 ="),
}
_ENTRY = re.compile(r'\{\s*(?:base \+\s*)?(\d+),\s*"\w+"\s*([,}])')


def _text(source: Path, name: str) -> str:
    file = source / name
    return file.read_text(errors="replace") if file.exists() else ""


def dialect(source: Path) -> str:
    """The compiler's flag for the C++ that gem5 is written in."""
    found = re.search(r"-std=\w+\+\+\w+", _text(source, "SConstruct"))
    return found[0] if found else "-std=c++17"


def defines(source: Path, isas: dict[str, bool]) -> dict[str, int]:
    """The macros by which src/gemflash/gem5 adapts; see its release.hh."""

    def offers(name: str, header: str) -> int:
        return int(name in _text(source, f"src/{header}"))

    return {
        **{f"GEMFLASH_{isa.upper()}": int(has) for isa, has in isas.items()},
        "GEMFLASH_PCI_ENDPOINT": offers("PciEndpoint", "dev/pci/device.hh"),
        "GEMFLASH_PCI_UPSTREAM": offers("PciUpstream", "dev/pci/device.hh"),
        "GEMFLASH_CLASSIC_EXIT": offers(
            "exitSimulationLoopClassic", "sim/sim_exit.hh"
        ),
    }


def emulated_calls(source: Path) -> dict[str, list[int]]:
    """By ISA, the system calls that gem5 has a function for.

    Any other would end the simulation, and gem5 keeps its tables private.
    """
    calls: dict[str, list[int]] = {}
    for isa, (file, start) in _CALL_TABLES.items():
        table = _text(source, f"src/arch/{file}").partition(start)[2]
        calls[isa], last = [], -1
        for number, after_name in _ENTRY.findall(table):
            # The numbers start again in the table for 32-bit programs.
            if int(number) == 0 < last:
                break
            last = int(number)
            calls[isa] += [last] * (after_name == ",")
    return calls
