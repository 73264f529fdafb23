"""Run a grid of settings, workloads and seeds.

Every combination of --vary is a point. Finished points are kept, so the same
command resumes a sweep. A point that fails is reported, the rest go on, and
the status is 1. With a COMMAND after --, each point boots Linux in gem5.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..support.errors import INTERRUPTED, InputError
from ..support.files import Failures, check_outputs, made_folder
from ._grid import add_grid_options, prices_from, varied_from
from ._options import add_drive_options, settings_from, warn
from ._workload import (
    VARIABLE,
    add_workload_options,
    flag_of,
    varied_arguments,
    workload_from,
    workload_options,
)

if TYPE_CHECKING:
    from ..studies.sweep import Results, Sweep

_MOST_WARNINGS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    from ..studies.sweep.hosts import LINUX_OPTIONS, LINUX_SWITCHES

    group = parser.add_argument_group("grid")
    add_grid_options(
        group,
        "the values of a setting, of drive, precondition, image, shrink or "
        "seed, or of a workload option such as rw, bs, iodepth, job or trace",
        required=False,
    )
    group.add_argument(
        "--seeds",
        type=int,
        metavar="N",
        help="run each point with N seeds, counting from --seed",
    )
    add = parser.add_argument_group("running").add_argument
    add(
        "--workers",
        type=int,
        metavar="N",
        help="points to run at once (default: one for each core)",
    )
    add("--scheduler", metavar="ADDRESS", help="use this Dask scheduler")
    add(
        "--outdir",
        metavar="FOLDER",
        help="keep finished points here (default: in the cache)",
    )
    add("--fresh", action="store_true", help="run kept points again")
    add = parser.add_argument_group("results").add_argument
    add(
        *("-o", "--output"),
        action="append",
        default=[],
        metavar="FILE",
        help="write a row for each run, as .csv or .parquet, or the whole "
        "results as .json; repeatable",
    )
    add(
        "--summary",
        action="append",
        default=[],
        metavar="FILE",
        help="write the means over seeds, their intervals and the front, as "
        ".csv, .parquet or .json; repeatable",
    )
    add(
        "--metric",
        action="append",
        default=[],
        metavar="FIELD",
        help="show this number, such as latency_us.read.p999; repeatable",
    )
    add(
        "--performance",
        metavar="FIELD",
        help="what the Pareto front ranks by (default: iops, or "
        "latency_us.p99 for a timed workload)",
    )
    add_drive_options(parser)
    add_workload_options(parser)
    add = parser.add_argument_group("in gem5").add_argument
    add(
        "--in-gem5",
        action="store_true",
        help="play the job in gem5, through a FlashJob",
    )
    add("--gem5", metavar="BINARY", help="the same, with this gem5")
    for key in LINUX_OPTIONS:
        form: dict[str, Any] = {"metavar": "VALUE"}
        if key in LINUX_SWITCHES:
            form = {"action": "store_true", "default": None}
        elif key == "copy_in":
            form["action"] = "append"
        add(flag_of(key), help="as for gemflash linux", **form)
    add(
        "command",
        nargs="*",
        metavar="COMMAND",
        help="run this under Linux; it sees a varied KEY as $KEY",
    )


def _varied(args: argparse.Namespace) -> dict[str, Any]:
    varied: dict[str, Any] = varied_from(args)
    if args.seeds is not None:
        if "seed" in varied or args.seeds < 1:
            raise InputError(
                "--seeds: give 1 or more, and do not also vary seed"
            )
        varied["seed"] = range(args.seed, args.seed + args.seeds)
    if not varied:
        raise InputError("nothing varies; give --vary KEY=A,B,C or --seeds N")
    return varied


def _host(args: argparse.Namespace) -> Any:
    from ..studies.sweep.hosts import LINUX_OPTIONS, Gem5, Linux

    options = {key: getattr(args, key) for key in LINUX_OPTIONS}
    if args.command:
        return Linux(args.command, args.gem5, **options)
    for key, value in options.items():
        if value is not None:
            raise InputError(
                f"{flag_of(key)} is for Linux; give a command after --"
            )
    return Gem5(args.gem5) if args.in_gem5 or args.gem5 else None


def _workload(args: argparse.Namespace, varied: dict[str, Any]) -> Any:
    from ..studies.sweep.loads import Load
    from ..studies.sweep.plan import DRIVE_KEYS, unknown_key

    if args.command:
        add_workload_options(parser := argparse.ArgumentParser())
        for key in vars(parser.parse_args([])):
            if getattr(args, key) is not None:
                raise InputError(
                    f"{flag_of(key)} cannot go with the command "
                    f"'{args.command[0]}', which is the workload; drop one"
                )
        return None
    for key in varied:
        if "." not in key and key not in (*DRIVE_KEYS, *VARIABLE):
            raise unknown_key(key, list(VARIABLE))

    def load(**changes: str) -> Load:
        changed = varied_arguments(args, changes, varied)
        return Load(workload_from(changed), workload_options(changed))

    return load


def _sweep(args: argparse.Namespace) -> "Sweep":
    from ..studies.sweep import Sweep

    varied = _varied(args)
    if args.precondition and "image" in varied:
        raise InputError("--precondition: an image replaces it; drop one")
    return Sweep(
        varied,
        _workload(args, varied),
        drive=args.drive,
        settings=settings_from(args),
        precondition=args.precondition or "fill",
        image=args.image,
        seed=args.seed,
        verify=args.verify,
        shrink=args.shrink,
        firmware=args.firmware,
        profile=args.profile,
        extensions=args.extension,
        host=_host(args),
        prices=prices_from(args),
        metrics=args.metric,
        performance=args.performance,
    )


def _check_outputs(args: argparse.Namespace, sweep: "Sweep") -> None:
    from ..studies.sweep.store import MANIFEST
    from ..studies.sweep.tables import check_output

    files = list(map(check_output, args.output + args.summary))
    for file in files:
        made_folder(str(file), file.parent)
    inputs = [name for point in sweep.points for name in point.inputs]
    if args.outdir is not None:
        inputs.append(str(Path(args.outdir, MANIFEST)))
    names = ["--output"] * len(args.output) + ["--summary"] * len(args.summary)
    check_outputs(zip(names, files, strict=True), inputs, user="the sweep")


def _pass_on_warnings(results: "Results") -> None:
    counts = Counter(
        warning
        for result in results.documents
        for warning in result["warnings"]
    )
    for warning, count in counts.most_common(_MOST_WARNINGS):
        warn(f"in {count} of {len(results.documents)} points: {warning}")
    if len(counts) > _MOST_WARNINGS:
        warn(f"{len(counts) - _MOST_WARNINGS} more, which --json shows")


def main(args: argparse.Namespace) -> int:
    sweep = _sweep(args)
    _check_outputs(args, sweep)
    try:
        results = sweep.run(
            args.outdir,
            workers=args.workers,
            scheduler=args.scheduler,
            fresh=args.fresh,
        )
    except KeyboardInterrupt:
        print(
            "gemflash: interrupted; finished points are kept, and the same "
            f"command{', without --fresh,' * args.fresh} goes on from there",
            file=sys.stderr,
        )
        return INTERRUPTED
    _pass_on_warnings(results)
    failures = Failures()
    for files, summary in (args.output, False), (args.summary, True):
        for file in files:
            with failures.noted():
                results.save(file, summary=summary)
    if args.json:
        print(json.dumps(results.documents, indent=2, allow_nan=False))
    else:
        print(results)
    if results.failures:
        print(
            f"gemflash: {len(results.failures)} of {len(sweep.points)} points "
            "have no result, for the reasons above",
            file=sys.stderr,
        )
    failures.report()
    return 1 if results.failures else 0
