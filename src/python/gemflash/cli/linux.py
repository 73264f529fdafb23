"""Boot Linux in gem5 with the drive as /dev/nvme0n1, and run a command.

One word after -- is a shell script; several are a program and its arguments.
gemflash prints the command's output, then the drive's results, and exits with
the command's status. The guest has busybox, mke2fs, e2fsck, fio and nvme.
The boot is kept as a checkpoint, so only the first run waits for it.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ..errors import InputError
from ._in_gem5 import add_binary_option, add_log_option, memory_size, start_of
from ._options import add_drive_options, drive_from, made_folder, print_result

if TYPE_CHECKING:
    from ..guest.parcel import Copy

# gem5's limit is 511, of which gemflash's own arguments take some.
KERNEL_ARGUMENT_ROOM = 300
CLASHES = [
    ("--root", "--disk", "the command has one root"),
    ("--ruby", "--checkpoint", "gem5 cannot save MESI_Two_Level's caches"),
    ("--restore", "--copy-in", "the command has already started"),
    ("--restore", "--fresh-boot", "the checkpoint replaces the boot"),
]


def configure(parser: argparse.ArgumentParser) -> None:
    add_drive_options(parser)
    add = parser.add_argument_group("the computer").add_argument
    add_binary_option(add)
    add(
        "--cpu",
        choices=["atomic", "timing", "o3"],
        default="atomic",
        help="gem5's CPU model for the command (default: atomic)",
    )
    add(
        "--ruby",
        action="store_true",
        help="use Ruby's MESI_Two_Level caches, with --cpu timing or o3",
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
        "--script",
        type=Path,
        metavar="FILE",
        help="Python whose configure(board) changes the board, as by adding "
        "a drive",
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
    _add_file_options(parser.add_argument_group("files").add_argument)
    _add_checkpoint_options(
        parser.add_argument_group("checkpoints").add_argument
    )
    parser.add_argument("command", nargs="*", metavar="COMMAND")


def _add_file_options(add: Callable[..., object]) -> None:
    add(
        "--contents",
        type=Path,
        metavar="IMAGE",
        help="a raw image for the drive to hold, copy-on-write",
    )
    add(
        "--write-through",
        action="store_true",
        help="let the guest's writes change that image",
    )
    add(
        "--root",
        action="store_true",
        help="run the command in that image's file system",
    )
    add(
        "--copy-in",
        action="append",
        default=[],
        metavar="PATH[:FOLDER]",
        help="copy a file or folder into the guest's FOLDER (default: /); "
        "repeatable",
    )
    add(
        "--copy-out",
        action="append",
        default=[],
        metavar="PATH[:FOLDER]",
        help="afterwards, copy one of the guest's into FOLDER (default: .); "
        "repeatable",
    )
    add_log_option(add)


def _add_checkpoint_options(add: Callable[..., object]) -> None:
    add(
        "--fresh-boot",
        action="store_true",
        help="boot again, and leave the cached boot alone",
    )
    add(
        "--checkpoint",
        type=Path,
        metavar="FOLDER",
        help="save the computer here when the guest runs `m5 checkpoint`",
    )
    add(
        "--restore",
        type=Path,
        metavar="FOLDER",
        help="go on from such a checkpoint, in place of a command",
    )


def _check_kernel(file: Path) -> None:
    start = start_of("--kernel", file)
    # A 64-bit ELF file whose machine is x86-64.
    if start[:5] != b"\x7fELF\x02" or start[18:20] != b"\x3e\0":
        raise InputError(
            f"--kernel: {file} is not an x86-64 vmlinux; use the one in the "
            "kernel's build tree, or run its scripts/extract-vmlinux"
        )


def _check_raw(option: str, file: Path) -> None:
    start = start_of(option, file)
    packed = start.startswith((b"QFI\xfb", b"\x1f\x8b", b"\xfd7zXZ"))
    if packed or not start or file.stat().st_size % 512:
        raise InputError(
            f"{option}: {file} is not a raw image of whole 512-byte sectors; "
            "unpack it, or convert it with qemu-img convert -O raw"
        )


def check_together(args: argparse.Namespace) -> None:
    def given(option: str) -> bool:
        return bool(getattr(args, option[2:].replace("-", "_")))

    if bool(args.command) == bool(args.restore):
        raise InputError("give either a command, after --, or --restore")
    for option in ("--write-through", "--root"):
        if given(option) and not args.contents:
            raise InputError(f"{option}: name an image with --contents")
    for one, other, reason in CLASHES:
        if given(one) and given(other):
            raise InputError(f"{one}: leave out {other}; {reason}")
    for option in ("--checkpoint", "--restore"):
        folder = getattr(args, option[2:])
        if (
            args.outdir
            and folder
            and folder.resolve() == args.outdir.resolve()
        ):
            raise InputError(f"{option}: use another folder than --outdir")
    if args.ruby and args.cpu == "atomic":
        raise InputError("--ruby: add --cpu timing or --cpu o3")


def _in_guest(path: str) -> PurePosixPath:
    """The command starts in /."""
    return PurePosixPath(os.path.normpath("/" + path.lstrip("/")))


def copy_in_of(text: str) -> "Copy":
    from ..guest.parcel import Copy

    path, colon, folder = text.rpartition(":")
    if not colon or os.path.lexists(text):
        path, folder = text, "/"
    # Without resolving links, so that the copy has the name that was given.
    name = Path(os.path.normpath(Path(path).absolute())).name
    if not path or not name:
        raise InputError(f"--copy-in {text}: name a file or folder")
    return Copy(Path(path), _in_guest(folder) / name)


def copy_out_of(text: str) -> "Copy":
    from ..guest.parcel import Copy

    path, _, folder = text.partition(":")
    if not (guest := _in_guest(path)).name:
        raise InputError(f"--copy-out {text}: name a file or folder below /")
    return Copy(made_folder("--copy-out", Path(folder)) / guest.name, guest)


def main(args: argparse.Namespace) -> int:
    from ..launch.binary import find_gem5
    from ..launch.linux import Options, run_linux
    from ..result import Result
    from ..workload.request_log import csv_for

    drive = drive_from(args)
    check_together(args)
    if args.kernel:
        _check_kernel(args.kernel)
    for option, image in ("--disk", args.disk), ("--contents", args.contents):
        if image:
            _check_raw(option, image)
    if args.script:
        start_of("--script", args.script)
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
        memory=memory_size(args.memory),
        outdir=args.outdir,
        gem5_options=args.gem5_option,
        stall_limit=args.stall_limit,
        ruby=args.ruby,
        script=args.script,
        root_on_drive=args.root,
        copy_in=[copy_in_of(text) for text in args.copy_in],
        copy_out=[copy_out_of(text) for text in args.copy_out],
        fresh_boot=args.fresh_boot,
        checkpoint=args.checkpoint
        and made_folder("--checkpoint", args.checkpoint),
        restore=args.restore,
    )
    gem5 = find_gem5(args.gem5)
    words = args.command
    start = None if args.restore else drive.starting_image(progress=True)
    with csv_for(args.log.absolute()) if args.log else nullcontext() as log:
        status, readings = run_linux(
            gem5,
            words[0] if len(words) == 1 else shlex.join(words),
            dict(drive.settings),
            {
                "seed": drive.seed,
                "precondition": drive.precondition,
                "verify": drive.verify,
                "image": start or "",
                "contents": str(args.contents or ""),
                "write_through": args.write_through,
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
