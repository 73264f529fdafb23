"""Run your own gem5 script, with gemflash's SimObjects importable.

Usage: gemflash gem5 [--gem5 BINARY] [gem5's options] SCRIPT [ARGUMENTS]
"""

import argparse
import os

from ..support.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gem5",
        metavar="BINARY",
        help="a gem5 binary in its build tree; must come first "
        "(default: $GEM5, or gem5.opt on PATH)",
    )
    parser.add_argument(
        "arguments",
        nargs=argparse.REMAINDER,
        help="gem5's options, the script and its arguments",
    )


def main(args: argparse.Namespace) -> int:
    from ..launch.binary import find_gem5
    from ..launch.plugin import environment

    named, arguments = None, args.arguments
    if arguments[:1] == ["--gem5"]:
        named, arguments = "".join(arguments[1:2]), arguments[2:]
    elif arguments and arguments[0].startswith("--gem5="):
        named, arguments = arguments[0].removeprefix("--gem5="), arguments[1:]
    if not arguments:
        raise InputError("name a script: gemflash gem5 [OPTIONS] SCRIPT")
    gem5 = find_gem5(named)
    # A later --listener-mode of the user's own wins.
    command = [str(gem5.binary), "--listener-mode=off", *arguments]
    os.execve(gem5.binary, command, environment(gem5))
