"""What the names of a table's columns say about their contents."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...support.errors import InputError

# In picoseconds and in bytes.
TIME_UNITS = {
    "s": 10**12,
    "ms": 10**9,
    "us": 10**6,
    "100ns": 10**5,
    "ns": 10**3,
    "ps": 1,
}
ADDRESS_UNITS = {"bytes": 1, "sectors": 512, "kib": 1024, "4k": 4096}

_UNIT_WORDS = {
    word: unit
    for unit, words in {
        "s": "s sec secs second seconds",
        "ms": "ms msec millis millisecond milliseconds",
        "us": "us usec \u00b5s \u03bcs micros microsecond microseconds",
        "100ns": "100ns filetime",
        "ns": "ns nsec nanos nanosecond nanoseconds",
        "ps": "ps picosecond picoseconds",
        "bytes": "b byte bytes",
        "sectors": "sector sectors",
        "4k": "4k",
        "kib": "kb kib",
    }.items()
    for word in words.split()
}
# The column names that suggest each role. An earlier name wins if a table has
# several.
_NAMES = {
    "time": "submit issue arrival arrive time timestamp ts t submittime "
    "issuetime arrivaltime arrivetime starttime reltime",
    "op": "op operation opcode optype rw rwbs readwrite isread iswrite type "
    "direction dir action command cmd request rwflag read write flag mode",
    "offset": "offset lba slba startlba address addr startaddress lsn "
    "startsector blkno block blocknumber position pos",
    "size": "size length len nbytes nsectors numsectors nrsectors "
    "sectorcount count blocks nblocks bcount blocksize bs",
    "device": "device dev devno deviceid devicenumber disk diskid disknumber "
    "lun volume volumeid asu",
    "host": "host hostname",
    "fua": "fua",
}
_FILLERS = {"io", "req", "request", "in"}
_SECTOR_NAMES = {"lba", "slba", "startlba", "lsn", "startsector"} | {
    "nsectors",
    "numsectors",
    "nrsectors",
    "sectorcount",
}
_READ_FLAGS = {"isread": 1, "read": 1, "iswrite": 0, "write": 0}
REQUIRED = ("op", "offset", "size")


class Column(NamedTuple):
    position: int
    unit: str | None = None
    # For the op: the number that means a read.
    read_flag: int | None = None


def unit_named(option: str, text: str | None) -> str | None:
    """Checks the value of --time-unit, --address-unit or --size-unit."""
    if text is None:
        return None
    units = TIME_UNITS if option == "time-unit" else ADDRESS_UNITS
    unit = _UNIT_WORDS.get(str(text).lower())
    if unit not in units:
        raise InputError(
            f"--{option}: '{text}' is unknown; use one of {', '.join(units)}"
        )
    return unit


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _meaning(name: str, position: int) -> tuple[str, int, Column] | None:
    """The role, how sure that is (0 is surest), and the column."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W_]+", spaced)
    words = [word for word in words if word not in _FILLERS] or words
    unit = _UNIT_WORDS.get(words[-1]) if words else None
    if unit and len(words) == 1:
        role = "time" if unit in TIME_UNITS else "size"
        role = "offset" if words == ["sector"] else role
        return role, 99, Column(position, unit)
    whole, stem = "".join(words), "".join(words[:-1])
    for key, stated in [(whole, None)] + [(stem, unit)] * bool(unit):
        key = re.sub("^(io|req|request|byte)(?=type|size|offset)", "", key)
        for role, names in _NAMES.items():
            units = TIME_UNITS if role == "time" else ADDRESS_UNITS
            if key in names.split() and (not stated or stated in units):
                implied = "sectors" if key in _SECTOR_NAMES else None
                implied = "bytes" if "byte" in whole else implied
                column = Column(
                    position, stated or implied, _READ_FLAGS.get(key)
                )
                return role, names.split().index(key), column
    return None


def named_columns(header: Sequence[str]) -> dict[str, Column]:
    """The columns whose names are understood, by role."""
    meanings = filter(None, map(_meaning, header, range(len(header))))
    columns: dict[str, Column] = {}
    for role, _, column in sorted(meanings, key=lambda meaning: meaning[1]):
        columns.setdefault(role, column)
    return columns


def chosen_columns(choice: str, header: Sequence[str]) -> dict[str, Column]:
    """Reads --columns: "time,-,op,offset,size" or "op=Kind,size=4"."""
    entries = [entry.strip() for entry in choice.split(",")]
    by_name = all("=" in entry for entry in entries)
    columns = named_columns(header) if by_name else {}
    names = [plain(name) for name in header]
    chosen = set()
    for position, entry in enumerate(entries):
        key, _, value = entry.partition("=")
        if value and plain(value) in names:
            position = names.index(plain(value))
        elif re.fullmatch("[1-9][0-9]?", value.strip()):
            position = int(value) - 1
        elif value:
            raise InputError(
                f"--columns: no column is named '{value}'; give its number, "
                "from 1" + f", or one of {', '.join(header)}" * bool(header)
            )
        if meaning := _meaning(key, position):
            role, _, column = meaning
            if role in chosen:
                raise InputError(f"--columns: {role} is named twice; drop one")
            chosen.add(role)
            stated = _meaning(value, position)
            if stated and stated[0] == role and column == Column(position):
                column = stated[2]
            columns = {
                other: held
                for other, held in columns.items()
                if held.position != position
            } | {role: column}
        elif plain(key) not in ("", "skip", "ignore", "x"):
            raise InputError(
                f"--columns: '{key}' is unknown; use {', '.join(_NAMES)}, "
                "or - for a column to pass over"
            )
    if missing := [role for role in REQUIRED if role not in columns]:
        raise InputError(
            f"--columns: {' and '.join(missing)} must be named too, as in "
            "time,-,op,offset,size"
        )
    return columns
