"""Turns what a user names as firmware into an ELF file."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..support.cache import cached, fingerprint
from ..support.compiling import code_in, compile_in, digest_of
from ..support.errors import InputError
from ..support.paths import MODEL

SHIPPED = {"greedy": MODEL / "firmware/greedy"}
SDK = MODEL / "firmware/sdk"
COMPILER = "riscv64-unknown-elf-gcc"
_FLAGS = (
    # With rv32im_zicsr in place of the old specification, GCC 12 links the
    # wrong libgcc.
    *("-march=rv32im", "-misa-spec=2.2", "-mabi=ilp32"),
    *("-O2", "-g", "-Wall", "-Wextra", "-ffreestanding", "-nostdlib"),
    # Only what is marked `inline` is inlined, so the profile shows the rest.
    *("-fno-inline-functions", "-fno-inline-small-functions"),
    *("-fno-inline-functions-called-once", "-fno-ipa-icf"),
    # Or memcpy() itself would be compiled into a call of memcpy().
    "-fno-tree-loop-distribute-patterns",
    # Otherwise a null pointer that the compiler can see becomes a bare trap.
    "-fno-delete-null-pointer-checks",
)
_SOURCES = (".c", ".S")
_HEADERS = (".h", ".inc", ".def")
_LARGEST_ELF = 256 << 20


@dataclass(frozen=True)
class Firmware:
    """A compiled firmware. `source` is how it was named, as a whole path."""

    name: str
    source: str
    elf: str
    hash: str
    inputs: tuple[str, ...]

    def described(self) -> dict[str, str]:
        """Its entry among a result's `extensions`."""
        return {"kind": "firmware", "name": self.name, "hash": self.hash}


Named = str | os.PathLike[str] | Firmware


def chosen(
    firmware: Named | None, *, profile: bool, gdb: object
) -> Firmware | None:
    """Checks a drive's options for firmware, and loads any that they name."""
    for name, given in ("profile", profile), ("gdb", gdb is not None):
        if given and firmware is None:
            raise InputError(
                f"{name}: it is for real firmware; give --firmware too"
            )
    if gdb is not None and not (isinstance(gdb, int) and 0 <= gdb < 65536):
        raise InputError(
            f"gdb: cannot use {gdb!r}; give a port up to 65535, or 0 for any"
        )
    return None if firmware is None else load(firmware)


def load(given: Named) -> Firmware:
    """`given` is `greedy`, a folder of C sources, or an ELF file.

    A folder is compiled once, and kept in the cache until it changes.
    """
    if isinstance(given, Firmware):
        return given
    text = os.fspath(given)
    shipped = isinstance(given, str) and text in SHIPPED
    path = SHIPPED[text] if shipped else Path(text).resolve()
    try:
        if shipped and Path(text).exists():
            raise InputError(
                f"firmware: '{text}' names both the one that ships and "
                f"something here; write ./{text}, or rename yours"
            )
        if text and path.is_dir():
            return _compiled(path, text if shipped else str(path))
        if not path.is_file():
            raise InputError(
                f"firmware: '{text}' is no folder or file; give a folder of C "
                f"sources, an ELF file, or {', '.join(SHIPPED)}"
            )
        if path.stat().st_size > _LARGEST_ELF:
            raise InputError(f"{text}: over 256 MiB, so it is no firmware")
        elf = str(path)
        return Firmware(path.stem, elf, elf, fingerprint([path]), (elf,))
    except OSError as error:
        raise InputError(
            f"firmware: cannot read {error.filename}: {error.strerror}"
        ) from None


def is_firmware(folder: Path) -> bool:
    return bool(code_in(folder, _SOURCES))


def _compiled(folder: Path, source: str) -> Firmware:
    code = code_in(folder, _SOURCES)
    if not code:
        raise InputError(
            f"firmware: {folder} has no .c file; `gemflash new firmware NAME` "
            "makes a folder to start from"
        )
    # Any of these may be included.
    files = code_in(folder, _SOURCES + _HEADERS, "**/*")
    digest = digest_of(folder, files)
    # The file remembers where its sources are, for gdb.
    key = fingerprint(
        [digest, ascii(str(folder)), *_FLAGS, *sorted(SDK.iterdir())]
    )
    built = cached(
        "firmware",
        key,
        lambda _, output: _compile(folder, code, output / "firmware.elf"),
        lambda kept: (kept / "firmware.elf").is_file(),
    )
    elf = str(built / "firmware.elf")
    return Firmware(folder.name, source, elf, digest, tuple(map(str, files)))


def _compile(folder: Path, code: list[Path], elf: Path) -> None:
    if not shutil.which(COMPILER):
        raise InputError(
            f"firmware: compiling it needs {COMPILER}; on Debian: apt-get "
            "install gcc-riscv64-unknown-elf"
        )
    compile_in(
        folder,
        "firmware",
        [COMPILER, *_FLAGS, "-I", SDK, "-T", SDK / "firmware.ld"],
        code,
        [SDK / "runtime.c", "-lgcc", "-o", elf],
    )
