"""Boot Linux in gem5 with the drive as /dev/nvme0n1, and run a command.

One word after -- is a shell script; several are a program and its arguments.
gemflash prints the command's output, then the drive's results, and exits with
the command's status. The guest has busybox, mke2fs, e2fsck, mkfs.btrfs,
blkzone, fio and nvme.
The boot is kept as a checkpoint, so only the first run waits for it.
"""

import argparse
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..guest.isa import ISAS, RISCV, Isa, isa_of
from ..launch.arguments import (
    check_log,
    check_outputs_of_gem5,
    memory_size,
    start_of,
)
from ..launch.linux_arguments import CLASHES as CLASHES  # A released name.
from ..launch.linux_arguments import (
    add_linux_options,
    check_together,
    copy_in_of,
    dax_size,
    in_guest,
)
from ..support.errors import InputError
from ..support.files import Failures, made_folder
from ._options import (
    drive_for_a_program,
    print_result,
    settings_from,
    start_in_gem5,
)
from ._program import add_program_options, outputs_of, take_section

if TYPE_CHECKING:
    from ..guest.parcel import Copy

# gem5 takes a kernel command line of 511 bytes, and gemflash's own arguments
# use the rest.
KERNEL_ARGUMENT_ROOM = 300


def configure(parser: argparse.ArgumentParser) -> None:
    add_program_options(parser)
    add_linux_options(parser)
    # A sweep gives every setting by --set, so it says where they came from.
    parser.add_argument(
        "--sweep-origin", type=json.loads, help=argparse.SUPPRESS
    )


def _check_kernel(file: Path, isa: Isa) -> None:
    found = isa_of(start_of("--kernel", file))
    if found and found != isa:
        raise InputError(
            f"--kernel: {file} is for {found.title}; add --isa {found.name}"
        )
    if not found:
        raise InputError(
            f"--kernel: {file} is not an {isa.title} vmlinux; use the one in "
            "the kernel's build tree, or run its scripts/extract-vmlinux"
        )


def _use_intx(args: argparse.Namespace) -> None:
    """So that the result has the setting that was in force."""
    if settings_from(args).get("nvme.interrupts") == "msix":
        raise InputError(
            "nvme.interrupts: the RISC-V board takes no MSI-X; use intx"
        )
    args.set = ["nvme.interrupts=intx", *args.set]


def _check_raw(option: str, file: Path) -> None:
    start = start_of(option, file)
    packed = start.startswith((b"QFI\xfb", b"\x1f\x8b", b"\xfd7zXZ"))
    if packed or not start or file.stat().st_size % 512:
        raise InputError(
            f"{option}: {file} is not a raw image of whole 512-byte sectors; "
            "unpack it, or convert it with qemu-img convert -O raw"
        )


def copy_out_of(text: str) -> "Copy":
    from ..guest.parcel import Copy

    path, _, folder = text.partition(":")
    if not (guest := in_guest(path)).name:
        raise InputError(f"--copy-out {text}: name a file or folder below /")
    return Copy(Path(folder) / guest.name, guest)


def main(args: argparse.Namespace) -> int:
    from ..launch.binary import find_gem5
    from ..launch.linux import Options, run_linux

    isa = ISAS[args.isa]
    if isa == RISCV:
        _use_intx(args)
    memory_settings = take_section(args, "memory") if args.dax else {}
    drive = drive_for_a_program(args)
    if args.sweep_origin:
        drive.take_origin(args.sweep_origin)
    check_together(args)
    if args.kernel:
        _check_kernel(args.kernel, isa)
    for option, file in ("--disk", args.disk), ("--contents", args.contents):
        if file:
            _check_raw(option, file)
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
        checkpoint=args.checkpoint,
        restore=args.restore,
        isa=isa,
        modules=args.modules,
        dax=dax_size(args.dax, memory_size(args.memory)),
        memory_settings=memory_settings,
    )
    inputs = [
        *drive.inputs,
        args.kernel,
        args.disk,
        args.contents,
        args.script,
    ]
    sent = [copy.host for copy in options.copy_in]
    check_outputs_of_gem5(args, inputs, [c.host for c in options.copy_out])
    # A file may well go into the guest to be changed, and come back.
    check_outputs_of_gem5(args, sent)
    for copy in options.copy_out:
        made_folder("--copy-out", copy.host.parent)
    if args.checkpoint:
        made_folder("--checkpoint", args.checkpoint)
    gem5 = find_gem5(args.gem5)
    check_outputs_of_gem5(args, [gem5.binary])
    words = args.command
    image = None if args.restore else drive.starting_image(progress=True)
    start = start_in_gem5(drive, image)
    if not args.dax:
        start["contents"] = str(args.contents or "")
        start["write_through"] = args.write_through
    failures, readings = Failures(), None
    with outputs_of(args, drive, failures) as outputs:
        status, readings = run_linux(
            gem5,
            words[0] if len(words) == 1 else shlex.join(words),
            dict(drive.settings),
            start,
            replace(
                options, request_log=outputs.log, timeline=outputs.timeline
            ),
            (sys.stderr if args.json else sys.stdout).buffer,
        )
        check_log(readings, args.log)
    if readings:
        extra = {"warnings": outputs.warnings}
        result = drive.result_from(
            readings, extra, over_nvme=not args.dax, front=memory_settings
        )
        print_result(result, args)
    failures.report()
    return status
