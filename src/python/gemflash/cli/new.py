"""Make a folder with a working example to change, and its test.

The example is a copy of a policy, FTL or firmware that ships. A policy or an
FTL registers under the folder's name.
"""

import argparse
import shlex
from pathlib import Path

from ..extension.kinds import KINDS
from ..support.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    kinds = [*KINDS, "firmware"]
    parser.add_argument(
        "kind", choices=kinds, metavar="KIND", help=", ".join(kinds)
    )
    parser.add_argument("name", type=Path, metavar="NAME")
    parser.add_argument(
        "--python", action="store_true", help="a victim policy in Python"
    )


def main(args: argparse.Namespace) -> int:
    from .. import firmware
    from ..extension import template

    folder = shlex.quote(str(args.name))
    if args.kind != "firmware":
        first = template.new(args.kind, args.name, python=args.python).name
        choice = f"{KINDS[args.kind].keys[0]}={args.name.name}"
        options = f"--extension {folder} --set {choice}"
    elif args.python:
        raise InputError("--python: a firmware is in C")
    else:
        firmware.new(args.name)
        first, options = "ftl.h", f"--firmware {folder} --shrink 64 --profile"
    print(
        f"Made {folder}. Read {first} first. Then:\n"
        f"    gemflash check {folder}\n"
        f"    gemflash run {options}"
    )
    return 0
