"""Boot Linux in gem5 with the drive as /dev/nvme0n1, and run a command.

One word after -- is a shell script; several are a program and its arguments.
gemflash prints the command's output, then the drive's results, and exits with
the command's status. The guest has busybox, mke2fs, e2fsck, fio and nvme.
"""

import argparse
import re
import shlex
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ._options import add_drive_options, drive_from, print_result

MIB = 1 << 20
# gem5's limit is 511, of which gemflash's own arguments take some.
KERNEL_ARGUMENT_ROOM = 300


def configure(parser: argparse.ArgumentParser) -> None:
    add_drive_options(parser)
    add = parser.add_argument_group("the computer").add_argument
    add(
        "--gem5",
        metavar="BINARY",
        help="a gem5 binary in its build tree "
        "(default: $GEM5, or gem5.opt on PATH)",
    )
    add(
        "--cpu",
        choices=["atomic", "timing", "o3"],
        default="atomic",
        help="gem5's CPU model for the command (default: atomic)",
    )
    add("--cores", type=int, choices=range(1, 9), default=1, metavar="1..8")
    add(
        "--memory",
        default="256MiB",
        metavar="SIZE",
        help="128MiB to 3GiB (default: 256MiB)",
    )
    add("--kernel", type=Path, metavar="VMLINUX", help="your own kernel")
    add("--append", default="", metavar="TEXT", help="more kernel arguments")
    add(
        "--disk",
        type=Path,
        metavar="IMAGE",
        help="a raw image to run the command in; it is never changed",
    )
    add(
        "--outdir",
        type=Path,
        metavar="FOLDER",
        help="keep gem5's stats.txt, config.ini and logs here",
    )
    add(
        "--gem5-option",
        action="append",
        default=[],
        metavar="OPTION",
        help="pass one on, as in --gem5-option=--debug-flags=NvmeSsd",
    )
    add(
        "--stall-limit",
        type=float,
        default=600,
        metavar="SECONDS",
        help="give up after this much host CPU time with no output and no "
        "I/O; 0 never does (default: 600)",
    )
    parser.add_argument(
        "--log",
        type=Path,
        metavar="FILE",
        help="write a row for each request, as CSV or, by its name, .parquet",
    )
    parser.add_argument("command", nargs="+", metavar="COMMAND")


def _memory(text: str) -> int:
    match = re.fullmatch(r"(\d+) ?(MiB|GiB)", text)
    size = (
        int(match[1]) * MIB * (1024 if match[2] == "GiB" else 1)
        if match
        else 0
    )
    if not 128 * MIB <= size <= 3072 * MIB:
        raise InputError(
            f"--memory: cannot use '{text}'; give whole MiB or GiB, "
            "from 128MiB to 3GiB"
        )
    return size


def _start_of(option: str, file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(512)
    except OSError as error:
        raise InputError(
            f"{option}: cannot read {file}: {error.strerror}; "
            "name another file"
        ) from None


def _check_kernel(file: Path) -> None:
    start = _start_of("--kernel", file)
    # A 64-bit ELF file whose machine is x86-64.
    if start[:5] != b"\x7fELF\x02" or start[18:20] != b"\x3e\0":
        raise InputError(
            f"--kernel: {file} is not an x86-64 vmlinux; use the one in the "
            "kernel's build tree, or run its scripts/extract-vmlinux"
        )


def _check_disk(file: Path) -> None:
    start = _start_of("--disk", file)
    packed = start.startswith((b"QFI\xfb", b"\x1f\x8b", b"\xfd7zXZ"))
    if packed or not start or file.stat().st_size % 512:
        raise InputError(
            f"--disk: {file} is not a raw image of whole 512-byte sectors; "
            "unpack it, or convert it with qemu-img convert -O raw"
        )


def main(args: argparse.Namespace) -> int:
    from ..launch.binary import find_gem5
    from ..launch.linux import Options, run_linux
    from ..result import Result
    from ..workload.request_log import csv_for

    drive = drive_from(args)
    if args.kernel:
        _check_kernel(args.kernel)
    if args.disk:
        _check_disk(args.disk)
    if len(args.append.encode()) > KERNEL_ARGUMENT_ROOM:
        raise InputError(
            f"--append: shorten it to {KERNEL_ARGUMENT_ROOM} bytes"
        )
    if not args.stall_limit >= 0:
        raise InputError("--stall-limit: give seconds, or 0 for no limit")
    options = Options(
        kernel=args.kernel,
        kernel_arguments=[args.append],
        disk=args.disk,
        cpu=args.cpu,
        cores=args.cores,
        memory=_memory(args.memory),
        outdir=args.outdir,
        gem5_options=args.gem5_option,
        stall_limit=args.stall_limit,
    )
    words = args.command
    with csv_for(args.log.absolute()) if args.log else nullcontext() as log:
        status, readings = run_linux(
            find_gem5(args.gem5),
            words[0] if len(words) == 1 else shlex.join(words),
            dict(drive.settings),
            {
                "seed": drive.seed,
                "precondition": drive.precondition,
                "verify": drive.verify,
                "image": str(drive.image or ""),
            },
            replace(options, request_log=log),
            (sys.stderr if args.json else sys.stdout).buffer,
        )
    print_result(
        Result.from_readings(
            readings,
            drive.settings,
            seed=drive.seed,
            precondition=drive.precondition,
            image=drive.image,
        ),
        args,
    )
    return status
