"""Make the guest of `gemflash linux`, or carry it to another machine.

A guest is a kernel and its tools, made from Debian's or Ubuntu's packages.
For a cluster or another distribution, pack it where it can be made, and
install the file where it is needed.
"""

import argparse
from pathlib import Path

from ..guest.isa import ISAS


def configure(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    make = verbs.add_parser("make", help="make it, and list its packages")
    pack = verbs.add_parser("pack", help="make it, and write it to FILE")
    install = verbs.add_parser("install", help="put FILE's in the cache")
    for verb in (pack, install):
        verb.add_argument("file", type=Path, metavar="FILE")
    for verb in (make, pack):
        verb.add_argument(
            "--isa",
            choices=ISAS,
            action="append",
            help="the guest's architecture; repeatable (default: x86)",
        )


def main(args: argparse.Namespace) -> int:
    from ..guest import bundle
    from ..launch.arguments import start_of

    if args.verb == "install":
        start_of("FILE", args.file)
        print(*bundle.install(args.file), sep="\n")
        return 0
    isas = [ISAS[name] for name in dict.fromkeys(args.isa or ["x86"])]
    if args.verb == "pack":
        bundle.pack(args.file, isas)
    for isa in isas:
        print(f"{isa.name}: {', '.join(bundle.make(isa))}")
    return 0
