"""What starts Linux on the Arm and RISC-V boards. On x86, gem5 does that."""

import shutil
from pathlib import Path

from ..support.cache import cached, fingerprint
from ..support.steps import run_step
from .debian import Archive, check_host, named_archive
from .isa import ARM, X86, Isa

_ARM_SOURCE = Path(__file__).with_name("arm_loader.S")
_FILE = "loader.elf"


def _build(isa: Isa, scratch: Path, output: Path) -> None:
    check_host(isa)
    if isa == ARM:
        run_step(
            "Assembling the boot loader",
            [
                *(isa.tool("gcc"), "-nostdlib", "-static", _ARM_SOURCE),
                # The board's boot memory starts at 0.
                *("-Wl,-N,-Ttext=0x10,--build-id=none", "-o", output / _FILE),
            ],
            scratch,
        )
        return
    archive = Archive(scratch / "apt")
    archive.unpack(["opensbi"], scratch / "package")
    # This one jumps to where the board puts the kernel.
    shutil.copy(next(scratch.rglob("generic/fw_jump.elf")), output / _FILE)
    archive.note_versions(["opensbi"], output)


def loader_key(isa: Isa) -> str:
    return fingerprint([isa.name, _ARM_SOURCE, named_archive()])


def default_loader(isa: Isa) -> Path | None:
    if isa == X86:
        return None
    folder = cached("loader", loader_key(isa), lambda *to: _build(isa, *to))
    return folder / _FILE
