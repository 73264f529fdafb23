"""The instruction sets that a guest or a program may have."""

from typing import NamedTuple


class Isa(NamedTuple):
    # As --isa has it.
    name: str
    title: str
    # ELF's e_machine.
    machine: int
    # Its names in Debian's archive, in GCC's programs and in Linux's build.
    architecture: str
    triplet: str
    kernel_arch: str
    # Where its programs look for the dynamic linker.
    linker: str

    def tool(self, name: str) -> str:
        return f"{self.triplet}-{name}"


X86 = Isa(
    *("x86", "x86-64", 62, "amd64", "x86_64-linux-gnu", "x86"),
    "lib64/ld-linux-x86-64.so.2",
)
ARM = Isa(
    *("arm", "AArch64", 183, "arm64", "aarch64-linux-gnu", "arm64"),
    "lib/ld-linux-aarch64.so.1",
)
RISCV = Isa(
    *("riscv", "RV64", 243, "riscv64", "riscv64-linux-gnu", "riscv"),
    "lib/ld-linux-riscv64-lp64d.so.1",
)
ISAS = {isa.name: isa for isa in (X86, ARM, RISCV)}


def isa_of(start: bytes) -> Isa | None:
    """By a file's first bytes, if it is 64-bit little-endian ELF."""
    if not start.startswith(b"\x7fELF\x02\x01"):
        return None
    machine = int.from_bytes(start[18:20], "little")
    return next((a for a in ISAS.values() if a.machine == machine), None)
