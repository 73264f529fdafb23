"""The options of `gemflash linux`, which a sweep also checks its points by."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ..guest.isa import ISAS
from ..support.errors import InputError
from .arguments import (
    MIB,
    add_binary_option,
    add_cpu_option,
    add_log_option,
    add_memory_option,
    add_output_options,
    memory_size,
)

if TYPE_CHECKING:
    from ..guest.parcel import Copy

# Pairs of options that cannot go together, each with the reason.
CLASHES = [
    ("--root", "--disk", "the command has one root"),
    ("--ruby", "--checkpoint", "gem5 cannot save MESI_Two_Level's caches"),
    ("--restore", "--copy-in", "the command has already started"),
    ("--restore", "--fresh-boot", "the checkpoint replaces the boot"),
    ("--dax", "--contents", "memory-side flash starts as zeros"),
    ("--dax", "--log", "memory-side flash has no request log"),
]


def add_linux_options(parser: argparse.ArgumentParser) -> None:
    """Adds all but the options that describe the drive."""
    add = parser.add_argument_group("the computer").add_argument
    add_binary_option(add)
    add(
        "--isa",
        choices=ISAS,
        default="x86",
        help="the guest's architecture (default: x86)",
    )
    add_cpu_option(add, "gem5's CPU model for the command")
    add(
        "--ruby",
        action="store_true",
        help="use Ruby's MESI_Two_Level caches, with --cpu timing or o3",
    )
    add("--cores", type=int, choices=range(1, 9), default=1, metavar="1..8")
    add_memory_option(add, "256MiB")
    add("--kernel", type=Path, metavar="VMLINUX", help="your own kernel")
    add(
        "--modules",
        type=Path,
        metavar="FOLDER",
        help="its lib/modules/VERSION, if its NVMe driver is a module",
    )
    add(
        "--dax",
        metavar="SIZE",
        help="make the drive SIZE of memory-side flash, as /dev/dax0.0",
    )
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
    add_output_options(add, "NvmeSsd")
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
    if args.modules and not args.kernel:
        raise InputError("--modules: name their kernel with --kernel")
    for option in ("--ruby", "--dax"):
        if given(option) and args.isa != "x86":
            raise InputError(f"{option}: only the x86 board has it")
    # gem5 puts the device tree and the guest's tools 128 MiB into the RAM.
    if args.isa != "x86" and memory_size(args.memory) < 256 * MIB:
        raise InputError(f"--memory: --isa {args.isa} needs 256MiB or more")


def dax_size(text: str | None, memory: int) -> int:
    """The value of --dax in bytes, or 0."""
    from ..support.amounts import read_size

    if text is None:
        return 0
    size = read_size(text) or 0
    # Linux adds such memory in steps of 16 MiB, and keeps 64 bytes of RAM for
    # each 4 KiB page. Those may take half of the RAM.
    if size <= 0 or size % (16 * MIB):
        raise InputError(
            f"--dax: cannot use '{text}'; give a multiple of 16MiB"
        )
    if size > 32 * memory:
        raise InputError(
            f"--dax: Linux needs RAM to track {text}; give a --memory of at "
            f"least {-(-size // 32 // MIB)}MiB"
        )
    return size


def in_guest(path: str) -> PurePosixPath:
    """An absolute path in the guest, where the command starts in /."""
    return PurePosixPath(os.path.normpath("/" + path.lstrip("/")))


def copy_in_of(text: str) -> "Copy":
    """Reads PATH[:FOLDER]. A file that exists may have a colon in its name."""
    from ..guest.parcel import Copy

    path, colon, folder = text.rpartition(":")
    if not colon or os.path.lexists(text):
        path, folder = text, "/"
    # Without resolving links, so that the copy has the name that was given.
    name = Path(os.path.normpath(Path(path).absolute())).name
    if not path or not name:
        raise InputError(f"--copy-in {text}: name a file or folder")
    return Copy(Path(path), in_guest(folder) / name)
