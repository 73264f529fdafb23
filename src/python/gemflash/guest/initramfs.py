"""Packs the guest's tools into a plain cpio archive."""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

MOUNT_ROOT = Path(__file__).with_name("mount_root.sh")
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


def _tree(root: Path) -> Iterator[Entry]:
    for path in sorted(root.rglob("*")):
        name = str(path.relative_to(root))
        if path.is_symlink():
            yield Entry(name, LINK, os.fsencode(path.readlink()))
        elif path.is_dir():
            yield Entry(name, FOLDER)
        else:
            yield Entry(name, PROGRAM, path.read_bytes())


def pack(tools: Path, modules: Mapping[str, bytes] | None = None) -> bytes:
    """Process 1 loads `modules` in their order."""
    entries = [
        *_tree(tools),
        *(
            Entry(name, FOLDER)
            for name in ("dev", "disk", "mnt", "proc", "sys", "tmp")
        ),
        *([Entry("modules", FOLDER)] if modules else []),
        *(
            Entry(f"modules/{number:02}-{name}.ko", PROGRAM, data)
            for number, (name, data) in enumerate((modules or {}).items())
        ),
        Entry(MOUNT_ROOT.name, PROGRAM, MOUNT_ROOT.read_bytes()),
        Entry("dev/console", stat.S_IFCHR | 0o600, device=(5, 1)),
        Entry("etc/mtab", LINK, b"/proc/mounts"),
        Entry("init", LINK, b"bin/m5"),
        Entry("TRAILER!!!", 0),
    ]
    return b"".join(map(_record, range(1, len(entries) + 1), entries))
