"""Finds the modules that a kernel of the user's needs for the drive."""

import gzip
import lzma
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from ..support.errors import InputError

# ext4 asks for its checksum by an alias, and not as a dependency.
_WANTED = ("nvme", "crc32c_generic", "ext4")
_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".ko": bytes,
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
    ".zst": lambda data: subprocess.check_output(["zstd", "-dq"], input=data),
}


def _name(text: str) -> str:
    """Linux takes - and _ for the same."""
    return text.partition(".")[0].replace("-", "_")


def _read(file: Path) -> bytes:
    try:
        return _UNPACKERS[file.suffix](file.read_bytes())
    except (
        OSError,
        EOFError,
        lzma.LZMAError,
        subprocess.CalledProcessError,
    ) as error:
        raise InputError(f"--modules: cannot unpack {file}: {error}") from None


def modules_in(folder: Path) -> dict[str, bytes]:
    """By name, each after those that it depends on."""
    files: dict[str, Path] = {}
    for file in sorted(folder.rglob("*.ko*")):
        name = _name(file.name)
        if name == "nvme" and name in files:
            raise InputError(
                f"--modules: {folder} has both {files[name]} and {file}; name "
                "one kernel's folder, as lib/modules/VERSION"
            )
        if file.suffix in _UNPACKERS:
            files[name] = file
    chosen: dict[str, bytes] = {}

    def choose(name: str, above: tuple[str, ...] = ()) -> None:
        if name not in files:
            raise InputError(
                f"--modules: {folder} has no {name}.ko; name the kernel's "
                "whole folder, as lib/modules/VERSION"
            )
        data = _read(files[name])
        # Its .modinfo section is a run of KEY=VALUE strings.
        listed = re.search(rb"\0depends=([\w,-]+)\0", data)
        for other in listed[1].decode().split(",") if listed else ():
            if _name(other) not in (*chosen, *above):
                choose(_name(other), (*above, name))
        chosen[name] = data

    for name in _WANTED:
        if name == "nvme" or name in files:
            choose(name)
    return chosen
