"""The trace formats that are tables. A format is one entry."""

from enum import IntEnum
from typing import NamedTuple


class Flag(IntEnum):
    """What a number in the op column means; as LineLayout::Flag."""

    NOTHING = 0
    ZERO_READS = 1
    ONE_READS = 2
    ODD_WRITES = 3
    SCSI_CODES = 4


class Format(NamedTuple):
    # Each column's role, or - if it is not used.
    roles: str
    # A pattern with a letter a column: Number, Op, other Word, or Empty.
    shape: str
    time_unit: str
    address_unit: str
    size_unit: str
    flag: Flag = Flag.NOTHING
    # The names that the publisher gives the columns.
    header: str = ""


def _five_columns(time_unit: str, unit: str) -> Format:
    roles = "time device offset size op"
    return Format(roles, "NNNNN", time_unit, unit, unit, Flag.ONE_READS)


FORMATS = {
    "msr-csv": Format(
        "time host device op offset size -",
        "N[WOE]NONNN?",
        *("100ns", "bytes", "bytes"),
        header="timestamp hostname disknumber type offset size responsetime",
    ),
    "ascii-ns-sectors": _five_columns("ns", "sectors"),
    "ascii-ms-sectors": _five_columns("ms", "sectors"),
    "ascii-ms-bytes": _five_columns("ms", "bytes"),
    "tencent-cbs": Format(
        "time offset size op device",
        "NNNNN",
        *("s", "sectors", "sectors", Flag.ZERO_READS),
        header="timestamp offset size iotype volumeid",
    ),
    "systor17": Format(
        "time - op device offset size",
        "N[NE]ONNN",
        *("s", "bytes", "bytes"),
        header="timestamp response iotype lun offset size",
    ),
    "fiu": Format(
        "time - name offset size op host device -",
        "NN[WON]NNONN[WN]",
        *("ns", "sectors", "sectors"),
    ),
    "nexus5": Format(
        "offset - size op time - - -",
        "N{8}",
        *("s", "sectors", "bytes", Flag.ODD_WRITES),
    ),
    "spc": Format(
        "device offset size op time",
        "NNNON",
        *("s", "sectors", "bytes"),
        header="asu lba size opcode timestamp",
    ),
    "alibaba": Format(
        "device op offset size time",
        "NONNN",
        *("us", "bytes", "bytes"),
        header="deviceid opcode offset length timestamp",
    ),
    "diskmon": Format(
        "- time - device op offset size",
        "NNNNONN",
        *("s", "sectors", "sectors"),
    ),
    "gemflash-log": Format(
        "time - op offset size fua - -",
        "N[NE]ONNN[WE]NN?N?",
        *("ps", "bytes", "bytes"),
        header="submitps completeps op offset bytes fua outcome logversion",
    ),
}


class Headed(NamedTuple):
    """A tool's output that is known by its header, whose columns may vary."""

    # Each role's column, by the first of its names that the header has. The
    # time, the device and the flags may be absent.
    names: dict[str, str]
    # Further names that the header must have.
    marks: str
    time_unit: str
    address_unit: str
    size_unit: str
    flag: Flag = Flag.NOTHING


HEADED = {
    "biosnoop": Headed(
        {
            **{"time": "times", "name": "comm", "device": "disk", "op": "t"},
            **{"offset": "sector", "size": "bytes"},
        },
        *("comm pid", "s", "sectors", "bytes"),
    ),
    "iosnoop": Headed(
        {
            **{"time": "starts ends", "name": "comm", "device": "dev"},
            **{"op": "type", "offset": "block", "size": "bytes"},
        },
        *("comm pid", "s", "sectors", "bytes"),
    ),
    "cloudphysics": Headed(
        {"time": "time", "op": "op", "offset": "lbn", "size": "size"},
        *("version", "s", "sectors", "bytes", Flag.SCSI_CODES),
    ),
    "open-cas": Headed(
        {
            **{"time": "headertimestamp", "device": "devicename deviceid"},
            **{"op": "iooperation", "offset": "iolba", "size": "iolen"},
            **{"flush": "ioflush", "fua": "iofua"},
        },
        *("headersid", "ns", "sectors", "sectors"),
    ),
}
# Each with its number in LineLayout::Grammar.
GRAMMARS = {
    **{"blkparse": 1, "fio-iolog-v2": 2, "fio-iolog-v3": 2},
    **{"ftrace": 3, "xperf": 4},
}
LINE_GRAMMARS = tuple(GRAMMARS)
BINARY = ("blktrace-binary", "parquet", "vscsi")
NAMES = (*FORMATS, *HEADED, *LINE_GRAMMARS, *BINARY, "delimited")
# The newest request log that this release reads.
LOG_VERSION = 2
