"""Write one HTML page that explains results, and works offline.

A result is what --json printed, a gem5 output folder, or a sweep's JSON or
folder. Several are shown side by side.
"""

import argparse
import sys

from ..support.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="RESULT")
    parser.add_argument(
        "-o",
        "--output",
        default="report.html",
        metavar="FILE",
        help="the page to write (default: report.html)",
    )
    parser.add_argument("--title", help="the page's heading")
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        help="what to call a result; give one for each, in order",
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="show in detail only these points of a sweep; repeatable",
    )
    parser.add_argument(
        "--dump",
        type=int,
        metavar="N",
        help="which dump of a stats.txt to read, from 1 (default: the last "
        "that has requests)",
    )


def main(args: argparse.Namespace) -> int:
    from ..report import Report

    where = {}
    for condition in args.where:
        key, equals, value = condition.partition("=")
        if not equals or key in where:
            raise InputError(
                f"--where {condition}: write it as KEY=VALUE, once for a key"
            )
        where[key] = value
    report = Report(
        *args.results,
        names=args.name,
        title=args.title,
        where=where,
        dump=args.dump,
    )
    report.save(args.output)
    print(f"gemflash: wrote {args.output}", file=sys.stderr)
    return 0
