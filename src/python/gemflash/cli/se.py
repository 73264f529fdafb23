"""Run a program in gem5 without a kernel, with a folder's files on the drive.

The program is x86-64 and statically linked. It reads and writes the real files
under --mount, and the drive times that. gemflash prints the program's output,
then the drive's results, and exits with the program's status.
"""

import argparse
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..launch.arguments import (
    add_binary_option,
    add_log_option,
    memory_size,
    start_of,
)
from ..support.errors import InputError
from ..support.sizes import PS_PER_S, size_text
from ._options import (
    add_drive_options,
    drive_from,
    print_result,
    settings_from,
)

MOST_CORES = 128


def configure(parser: argparse.ArgumentParser) -> None:
    add_drive_options(parser)
    add = parser.add_argument_group("the computer").add_argument
    add(
        "--mount",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder whose files are on the drive",
    )
    add(
        "--page-cache",
        metavar="SIZE",
        help="as --set files.page_cache=SIZE (default: none)",
    )
    add(
        "--cpu",
        choices=["atomic", "timing", "o3"],
        default="atomic",
        help="gem5's CPU model (default: atomic)",
    )
    add(
        "--cores",
        type=int,
        default=17,
        metavar="N",
        help="each thread needs one, the main thread too (default: 17)",
    )
    add(
        "--memory",
        default="1GiB",
        metavar="SIZE",
        help="128MiB to 3GiB (default: 1GiB)",
    )
    add(
        "--env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="add to the program's environment, which starts empty",
    )
    add_binary_option(add)
    add(
        "--gem5-option",
        action="append",
        default=[],
        metavar="OPTION",
        help="pass one on, as in --gem5-option=--debug-flags=FlashFolder",
    )
    add(
        "--outdir",
        type=Path,
        metavar="FOLDER",
        help="keep gem5's stats.txt, config.ini and log here",
    )
    add_log_option(parser.add_argument)
    parser.add_argument("command", nargs="+", metavar="PROGRAM")


def _program(name: str) -> Path:
    file = Path(name if Path(name).exists() else shutil.which(name) or name)
    start = start_of("PROGRAM", file)
    # A 64-bit ELF executable, perhaps position-independent, for x86-64.
    if start[:5] != b"\x7fELF\x02" or start[16:20] not in (
        b"\2\0\x3e\0",
        b"\3\0\x3e\0",
    ):
        raise InputError(
            f"{file} is not an x86-64 program; link one with cc -static"
        )
    return file.absolute()


def _take_file_settings(args: argparse.Namespace) -> dict[str, str]:
    """Leaves the drive's own in args.set."""
    settings = settings_from(args)
    ours = {k: v for k, v in settings.items() if k.startswith("files.")}
    args.set = [a for a in args.set if a.split("=")[0].strip() not in ours]
    if args.page_cache is not None:
        if "files.page_cache" in ours:
            raise InputError(
                "--page-cache and files.page_cache are one setting; give one"
            )
        ours["files.page_cache"] = args.page_cache
    return ours


def _check(args: argparse.Namespace) -> None:
    if not args.mount.is_dir():
        raise InputError(f"--mount: {args.mount} is not a folder; make it")
    if not 1 <= args.cores <= MOST_CORES:
        raise InputError(f"--cores: give 1 to {MOST_CORES}")
    for entry in args.env:
        if entry.find("=") < 1:
            raise InputError(f"--env {entry}: write it as NAME=VALUE")


def _program_part(
    args: argparse.Namespace, ending: dict[str, Any]
) -> dict[str, Any]:
    readings, warnings = ending["readings"], ending["warnings"]
    if dirty := readings["files.cache.dirty_bytes"]:
        warnings.append(
            f"{size_text(dirty)} was left unwritten in the page cache, and is "
            "not in the result; fsync would write it"
        )
    if not readings["host.submitted"] + readings["files.writes"]:
        warnings.append(f"the program used no file under {args.mount}")
    return {
        "program": {
            "command": args.command,
            "status": ending["status"],
            "seconds": ending["ticks"] / PS_PER_S,
            "cpu": args.cpu,
            "cores": args.cores,
            "settings": ending["file_settings"],
        },
        "warnings": warnings,
    }


def main(args: argparse.Namespace) -> int:
    from ..launch.binary import find_gem5
    from ..launch.se import run_program
    from ..launch.se_plan import SePlan
    from ..results.result import Result
    from ..workload.request_log import csv_for

    file_settings = _take_file_settings(args)
    drive = drive_from(args)
    _check(args)
    program, memory = _program(args.command[0]), memory_size(args.memory)
    gem5 = find_gem5(args.gem5)
    with csv_for(args.log.absolute()) if args.log else nullcontext() as log:
        plan = SePlan(
            program=str(program),
            arguments=args.command,
            environment=args.env,
            mount=str(args.mount.absolute()),
            cpu=args.cpu,
            cores=args.cores,
            memory=memory,
            settings=dict(drive.settings),
            file_settings=file_settings,
            start={
                "seed": drive.seed,
                "precondition": drive.precondition,
                "verify": drive.verify,
                "image": drive.starting_image(progress=True) or "",
            },
            request_log=str(log or ""),
        )
        output = (sys.stderr if args.json else sys.stdout).buffer
        ending = run_program(gem5, plan, args.gem5_option, args.outdir, output)
    print_result(
        Result.from_readings(
            ending["readings"],
            drive.settings,
            seed=drive.seed,
            precondition=drive.precondition,
            image=drive.image,
            extra=_program_part(args, ending),
        ),
        args,
    )
    return int(ending["status"])
