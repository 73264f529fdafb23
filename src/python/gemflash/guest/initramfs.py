"""Packs the guest's tools and one command into a plain cpio archive."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .tools import LIBRARIES, libraries_of

ENTER_DISK = Path(__file__).with_name("enter_disk.sh")
FOLDER = stat.S_IFDIR | 0o755
LINK = stat.S_IFLNK | 0o777
PROGRAM = stat.S_IFREG | 0o755


class Entry(NamedTuple):
    name: str
    mode: int
    data: bytes = b""
    device: tuple[int, int] = (0, 0)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def _record(inode: int, entry: Entry) -> bytes:
    """The "newc" format. Owners and times are 0, so that runs repeat."""
    name = os.fsencode(entry.name) + b"\0"
    fields = (
        *(inode, entry.mode, 0, 0, 1, 0, len(entry.data), 0, 0),
        *(*entry.device, len(name), 0),
    )
    header = b"070701" + b"".join(b"%08X" % field for field in fields)
    return _padded(header + name) + _padded(entry.data)


def _left_out(tools: Path, command: str) -> set[Path]:
    """nvme-cli's own libraries, unless the command names it.

    They are half of the tree, and unpacking them adds a third to the boot.
    """
    if re.search(r"\bnvme\b", command):
        return set()
    programs = [p for p in (tools / "bin").iterdir() if not p.is_symlink()]
    needs = {p.name: libraries_of(p, tools / LIBRARIES) for p in programs}
    return needs.pop("nvme").difference(*needs.values())


def _tree(root: Path, left_out: set[Path]) -> Iterator[Entry]:
    for path in sorted(set(root.rglob("*")) - left_out):
        name = str(path.relative_to(root))
        if path.is_symlink():
            yield Entry(name, LINK, os.fsencode(path.readlink()))
        elif path.is_dir():
            yield Entry(name, FOLDER)
        else:
            yield Entry(name, PROGRAM, path.read_bytes())


def pack(tools: Path, command: str, *, with_disk: bool) -> bytes:
    disk = [
        Entry("disk", FOLDER),
        Entry(ENTER_DISK.name, PROGRAM, ENTER_DISK.read_bytes()),
    ]
    entries = [
        *_tree(tools, _left_out(tools, "" if with_disk else command)),
        *(
            Entry(name, FOLDER)
            for name in ("dev", "mnt", "proc", "sys", "tmp")
        ),
        *(disk if with_disk else []),
        Entry("dev/console", stat.S_IFCHR | 0o600, device=(5, 1)),
        Entry("etc/mtab", LINK, b"/proc/mounts"),
        Entry("init", LINK, b"bin/m5"),
        Entry("command", PROGRAM, os.fsencode(command) + b"\n"),
        Entry("TRAILER!!!", 0),
    ]
    return b"".join(map(_record, range(1, len(entries) + 1), entries))
