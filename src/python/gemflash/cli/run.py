"""Simulate a workload on a drive, without gem5.

With no workload options: 100,000 random reads of 4 KiB at depth 32.
"""

import argparse

from ..support.errors import INTERRUPTED, OutputError
from ._options import (
    add_drive_options,
    add_gdb_option,
    add_run_options,
    add_timeline_options,
    drive_from,
    print_result,
    run_options,
)
from ._workload import add_workload_options, workload_from, workload_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_drive_options(parser)
    add_gdb_option(parser)
    add_workload_options(parser)
    parser.add_argument(
        "--log",
        metavar="FILE",
        help="write a row for each request, as CSV or, by its name, .parquet",
    )
    add_run_options(parser)
    add_timeline_options(parser, "in simulated time")


def main(args: argparse.Namespace) -> int:
    workload = workload_from(args)
    options = run_options(args) | workload_options(args)
    try:
        result = drive_from(args).run(
            workload,
            log=args.log,
            timeline=args.timeline,
            timeline_start=args.timeline_start,
            timeline_length=args.timeline_length,
            progress=True,
            **options,
        )
    except OutputError as error:
        if error.result:
            print_result(error.result, args)
        raise
    print_result(result, args)
    return INTERRUPTED if result.partial else 0
