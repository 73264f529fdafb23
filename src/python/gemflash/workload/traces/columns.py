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
    "issuetime arrivaltime arrivetime starttime reltime inittime begintime "
    "start begin completetime completiontime endtime complete end",
    "op": "op operation opcode optype rw rwbs readwrite isread iswrite type "
    "direction dir action command cmd request rwflag read write flag mode",
    "offset": "offset minoffset lba lbn slba startlba address addr "
    "startaddress lsn startsector blkno block blocknumber position pos",
    "size": "size length len nbytes nsectors numsectors nrsectors "
    "sectorcount count blocks nblocks bcount blocksize bs",
    "device": "device dev devno deviceid devicenumber disk diskid disknumber "
    "lun volume volumeid asu",
    "host": "host hostname",
    "fua": "fua",
    "handle": "placementhandle placement placementid plid pli ruh stream "
    "streamid handle",
    "stage": "stage",
}
# These name a time only if they state its unit; they could name a sector.
_VAGUE_TIMES = {"start", "begin", "complete", "end"}
# The rank of a name that is only a unit, or that "IO Time" has.
_LAST_RESORT = 99
_FILLERS = {"io", "req", "request", "in"}
_SECTOR_NAMES = {"lba", "lbn", "slba", "startlba", "lsn", "startsector"} | {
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
    """Its letters and digits, without a terminal's colour codes."""
    return re.sub(r"\x1b\[[\d;]*m|[\W_]", "", name.lower())


def _meaning(name: str, position: int) -> tuple[str, int, Column] | None:
    """The role, how sure that is (0 is surest), and the column."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W_]+", spaced)
    # Windows' "IO Time" and many a "request time" are latencies.
    lasting = any(word in ("io", "req", "request") for word in words)
    words = [word for word in words if word not in _FILLERS] or words
    unit = _UNIT_WORDS.get(words[-1]) if words else None
    if unit and len(words) == 1:
        role = "time" if unit in TIME_UNITS else "size"
        role = "offset" if words == ["sector"] else role
        return role, _LAST_RESORT, Column(position, unit)
    whole, stem = "".join(words), "".join(words[:-1])
    for key, stated in [(whole, None)] + [(stem, unit)] * bool(unit):
        key = re.sub("^(io|req|request|byte)(?=type|size|offset)", "", key)
        for role, names in _NAMES.items():
            units = TIME_UNITS if role == "time" else ADDRESS_UNITS
            fits = stated in units if stated else key not in _VAGUE_TIMES
            if key in names.split() and fits:
                implied = "sectors" if key in _SECTOR_NAMES else None
                implied = "bytes" if "byte" in whole else implied
                column = Column(
                    position, stated or implied, _READ_FLAGS.get(key)
                )
                doubtful = key == "time" and lasting
                rank = _LAST_RESORT if doubtful else names.split().index(key)
                return role, rank, column
    return None


def _ranked(header: Sequence[str]) -> list[tuple[str, int, Column]]:
    meanings = filter(None, map(_meaning, header, range(len(header))))
    return sorted(meanings, key=lambda meaning: meaning[1])


def named_columns(header: Sequence[str]) -> dict[str, Column]:
    """The columns whose names are understood, by role."""
    columns: dict[str, Column] = {}
    for role, _, column in _ranked(header):
        columns.setdefault(role, column)
    return columns


def time_columns(header: Sequence[str]) -> list[Column]:
    """Those whose names could be the clock's, the likeliest first."""
    return [column for role, _, column in _ranked(header) if role == "time"]


def may_be_latency(name: str) -> bool:
    """For the name of one of `time_columns`. "Seconds" alone is a clock."""
    meaning = _meaning(name, 0)
    return bool(
        meaning and meaning[1] == _LAST_RESORT and plain(name) != "seconds"
    )


def sounds_like_time(name: str) -> bool:
    words = "time|stamp|clock|date|tick|epoch|when"
    lengths = "resp|serv|lat|elapsed|dura|wait"
    return bool(
        re.search(words, name, re.I) and not re.search(lengths, name, re.I)
    )


def _is_stage(key: str, keys: list[str]) -> bool:
    """An `action` is the op, unless that is named too."""
    others = [_meaning(other, 0) for other in keys if other != key]
    return plain(key) == "action" and any(m and m[0] == "op" for m in others)


def chosen_columns(
    choice: str, header: Sequence[str], usual: dict[str, Column] | None = None
) -> dict[str, Column]:
    """Reads --columns: "time,-,op,offset,size" or "op=Kind,size=4".

    The latter changes `usual`, by default the columns that the header names.
    """
    entries = [entry.strip() for entry in choice.split(",")]
    by_name = all("=" in entry for entry in entries)
    columns = (usual or named_columns(header)) if by_name else {}
    keys = [entry.partition("=")[0] for entry in entries]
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
        if meaning := _meaning(
            "stage" if _is_stage(key, keys) else key, position
        ):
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


def chooses_time(choice: str) -> bool:
    """Whether --columns settles which column is the clock, if any is."""
    entries = [entry.partition("=") for entry in choice.split(",")]
    meanings = [_meaning(key, 0) for key, _, _ in entries]
    return not all(equals for _, equals, _ in entries) or any(
        meaning and meaning[0] == "time" for meaning in meanings
    )
