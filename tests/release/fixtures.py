"""Packs and unpacks the files that the release stored."""

import functools
import hashlib
import json
import re
import tarfile
import tempfile
from pathlib import Path

STORED = Path(__file__).with_name("stored")
# In each bundle: what the release did with the bundle's other files.
RECORD = "record.json"
_UNPACKED = tempfile.TemporaryDirectory()


def pack(bundle, folder, record):
    def anonymous(member):
        member.mtime = member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    (folder / RECORD).write_text(json.dumps(record))
    with tarfile.open(STORED / f"{bundle}.tar.xz", "w:xz") as packed:
        packed.add(folder, ".", filter=anonymous)


@functools.cache
def unpacked(bundle):
    """The bundle's folder, which tests share and must not change."""
    folder = Path(_UNPACKED.name, bundle)
    with tarfile.open(STORED / f"{bundle}.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder


@functools.cache
def recorded(bundle):
    return json.loads((unpacked(bundle) / RECORD).read_text())


def corrected(record, changes=None):
    """A record, with the figures that a fault of the release made wrong."""
    if changes is None:
        changes = json.loads((STORED / "corrected.json").read_text())
    if not isinstance(changes, dict):
        return changes
    return record | {k: corrected(record[k], changes[k]) for k in changes}


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def as_version_1(log):
    """A request log's bytes without the handle and job of version 2."""
    return re.sub(rb"\d+,\d+,2\n", b"1\n", log).replace(b"handle,job,", b"")


def differences(release, ours, place=""):
    """Lists where `ours` differs. Its dictionaries may have gained keys."""
    if isinstance(release, dict) and isinstance(ours, dict):
        pairs = [(key, release[key], ours.get(key, ...)) for key in release]
    elif (
        isinstance(release, list)
        and isinstance(ours, list | tuple)
        and len(release) == len(ours)
    ):
        pairs = zip(range(len(ours)), release, ours, strict=True)
    elif release == ours:
        return []
    else:
        found = "missing" if ours is ... else repr(ours)
        return [f"{place}: {release!r} in the release, but here {found}"]
    return [
        line
        for key, theirs, mine in pairs
        for line in differences(theirs, mine, f"{place}/{key}")
    ]
