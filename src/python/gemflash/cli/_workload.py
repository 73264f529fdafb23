"""The options that describe a workload, for every command that takes one."""

import argparse
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError

if TYPE_CHECKING:
    from ..workload import Job, Trace

_DEFAULT_DEPTH = 32
_SYNTHETIC = {
    "rw": "read, write, trim, rw or trimwrite, or one of those after rand "
    "(default randread)",
    "bs": "request size (default 4k)",
    "bssplit": "a mix of sizes, such as 4k/90:64k/10",
    "blockalign": "alignment of random offsets (default: the request size)",
    "rwmixread": "percentage of reads in rw and randrw (default 50)",
    "numjobs": "copies of the job, each with its own queue",
    "size": "size of the region used, such as 10g or 50%%",
    "offset": "where the region starts",
    "runtime": "run for this much simulated time, such as 2s or 500ms",
    "rate_iops": "most requests a second, in each direction",
    "random_distribution": "random, zipf:1.2, pareto:0.2 or zoned:80/20:20/80",
    "scatter": "1 spreads the hot blocks all over the region",
    "fsync": "flush after every so many writes",
    "zonemode": "zbd keeps to the rules of zones",
    "zone_append": "1 makes its writes appends",
    "fdp": "1 gives the writes placement handles",
    "fdp_pli": "the handles to use, such as 0,2-4 (default: all)",
}
_READING: dict[str, dict[str, Any]] = {
    "format": {"help": "overrule the detected format, such as msr-csv"},
    "time_unit": {"metavar": "UNIT", "help": "s, ms, us, 100ns, ns or ps"},
    "address_unit": {"metavar": "UNIT", "help": "bytes, sectors, kib or 4k"},
    "size_unit": {"metavar": "UNIT", "help": "if sizes have another unit"},
    "columns": {
        "help": "the columns of any delimited file, in order "
        "(time,-,op,offset,size) or by name or number (op=Kind,size=5)"
    },
    "read_flag": {
        "type": int,
        "choices": (0, 1),
        "help": "the number that means a read",
    },
    "action": {
        "choices": ("D", "C", "Q", "I"),
        "help": "the blktrace event to count (default: the first of these "
        "that occurs)",
    },
    "device": {
        "help": "use only this device (default: lay them all side by side)"
    },
    "skip_bad_lines": {
        "action": "store_true",
        "default": None,
        "help": "count broken lines instead of stopping at one",
    },
}
_REPLAY: dict[str, dict[str, Any]] = {
    "wrap": {
        "action": "store_true",
        "default": None,
        "help": "fold addresses past the drive's end back into it",
    },
    "speed": {"type": float, "help": "replay so many times as fast"},
}


_WHOLE = ("scenario", "iodepth", "requests", "loops")
_MIXED = ("rw", "readwrite", "randrw")
VARIABLE = (
    *(
        "job",
        "scenario",
        "trace",
        "iodepth",
        "requests",
        "loops",
        "warmup",
        "speed",
    ),
    *(*_SYNTHETIC, "device", "action"),
)


def flag_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def _given(args: argparse.Namespace, *keys: str) -> dict[str, Any]:
    values = {key: getattr(args, key) for key in keys}
    return {key: value for key, value in values.items() if value is not None}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a trace")
    for key, details in _READING.items():
        group.add_argument(flag_of(key), **details)


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    return _given(args, *_READING)


def add_workload_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("workload")
    group.add_argument(
        "--job",
        metavar="FILE",
        help="a fio job file, or MQSim's workload file",
    )
    group.add_argument(
        "--scenario", type=int, metavar="N", help="one of the latter's, from 1"
    )
    group.add_argument(
        "--trace",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="a block trace, or - for standard input; several are merged",
    )
    group.add_argument(
        "--iodepth",
        type=int,
        metavar="N",
        help=f"requests kept outstanding (default {_DEFAULT_DEPTH}; a trace "
        "is replayed at its recorded times unless this is given)",
    )
    group.add_argument(
        "--requests",
        type=int,
        metavar="N",
        help="stop after so many requests (synthetic default: 100000)",
    )
    group.add_argument(
        "--loops", type=int, metavar="N", help="passes over a trace or region"
    )
    group.add_argument(
        "--warmup",
        metavar="N|TIME",
        help="requests, or a time such as 2s, to run first and leave out of "
        "the statistics",
    )
    for key, details in _REPLAY.items():
        group.add_argument(flag_of(key), **details)
    group = parser.add_argument_group("synthetic job, in fio's words")
    for key, meaning in _SYNTHETIC.items():
        spellings = dict.fromkeys([flag_of(key), f"--{key}"])
        group.add_argument(*spellings, metavar="VALUE", help=meaning)
    add_reading_options(parser)


def _refuse(args: argparse.Namespace, keys: list[str], reason: str) -> None:
    if given := _given(args, *keys):
        raise InputError(f"{flag_of(next(iter(given)))} {reason}")


def workload_from(args: argparse.Namespace) -> "list[Job | Trace]":
    """The jobs or trace that the options describe.

    Give it to Drive.run together with `workload_options(args)`.
    """
    from ..workload import Job, Trace

    # A program written for version 0.1.0 may have built `args` itself.
    scenario = getattr(args, "scenario", None)
    if scenario is not None and not args.job:
        raise InputError("--scenario is for --job; give one or drop it")
    if args.trace:
        _refuse(args, ["job", *_SYNTHETIC], "cannot go with --trace; drop one")
        keys = (*_READING, *_REPLAY, "iodepth", "loops")
        return [Trace(args.trace, **_given(args, *keys))]
    if args.job:
        from ..workload.jobs.fio import read_fio

        _refuse(args, [*_READING, "speed"], "is for --trace; drop it")
        overrides = _given(args, *_SYNTHETIC, "iodepth", "loops")
        return read_fio(
            args.job, wrap=bool(args.wrap), scenario=scenario, **overrides
        )
    _refuse(args, [*_READING, *_REPLAY], "is for --trace; give one or drop it")
    settings = _given(args, *_SYNTHETIC, "iodepth", "loops", "requests")
    if args.rwmixread is not None and args.rw not in _MIXED:
        raise InputError("--rwmixread needs a mixed job; add --rw randrw")
    if args.runtime is not None and args.loops is None:
        settings["time_based"] = True
    settings.setdefault("iodepth", _DEFAULT_DEPTH)
    return [Job(**settings)]


def varied_arguments(
    args: argparse.Namespace,
    changes: Mapping[str, str],
    varied: Mapping[str, Sequence[str]],
) -> argparse.Namespace:
    """As if `changes`, one point of `varied`, had been given as options."""
    changed = argparse.Namespace(**vars(args))
    for key, text in changes.items():
        number = int if key in _WHOLE else float if key == "speed" else str
        try:
            setattr(changed, key, [text] if key == "trace" else number(text))
        except ValueError:
            kind = "a whole number" if number is int else "a number"
            raise InputError(
                f"{key}: cannot read '{text}'; write {kind}"
            ) from None
    if "bs" in changes and "bssplit" not in changes:
        changed.bssplit = None
    # When --vary rw lists both mixed and plain jobs, --rwmixread applies to
    # the mixed ones only.
    if changed.rw not in _MIXED and set(_MIXED) & set(varied.get("rw", ())):
        changed.rwmixread = None
    return changed


def workload_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of Drive.run that apply to the workload as a whole."""
    capped = args.trace or args.job
    return _given(args, "warmup", *["requests"] * bool(capped))
