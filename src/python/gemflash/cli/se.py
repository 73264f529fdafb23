"""Run a program in gem5 without a kernel, with a folder's files on the drive.

The program is for x86-64, AArch64 or RV64 Linux. It reads and writes the real
files under --mount, and the drive times that. gemflash prints the program's
output, then the drive's results, and exits with the program's status.
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Any

from ..guest.isa import Isa, isa_of
from ..launch.arguments import (
    add_binary_option,
    add_cpu_option,
    add_log_option,
    add_memory_option,
    add_output_options,
    check_log,
    check_outputs_of_gem5,
    memory_size,
    start_of,
)
from ..support.errors import InputError
from ..support.files import Failures
from ..support.sizes import PS_PER_S, size_text
from ._options import drive_for_a_program, print_result, start_in_gem5
from ._program import add_program_options, outputs_of, take_section

MOST_CORES = 128


def configure(parser: argparse.ArgumentParser) -> None:
    add_program_options(parser)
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
    add_cpu_option(add, "gem5's CPU model")
    add(
        "--cores",
        type=int,
        default=17,
        metavar="N",
        help="each thread needs one, the main thread too (default: 17)",
    )
    add_memory_option(add, "1GiB")
    add(
        "--env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="add to the program's environment, which starts empty",
    )
    add_binary_option(add)
    add_output_options(add, "FlashFolder")
    add_log_option(parser.add_argument)
    parser.add_argument("command", nargs="+", metavar="PROGRAM")


def _program(name: str) -> tuple[Path, Isa]:
    file = Path(name if Path(name).exists() else shutil.which(name) or name)
    start = start_of("PROGRAM", file)
    isa = isa_of(start)
    # ELF's e_type: an executable, or a position-independent one.
    if not isa or start[16:18] not in (b"\2\0", b"\3\0"):
        raise InputError(
            f"{file} is not an x86-64 program, nor one for AArch64 or RV64; "
            "link one with cc -static"
        )
    return file.absolute(), isa


def _sysroot(program: Path, isa: Isa) -> str:
    """Where a dynamic program's libraries are, if not in the usual place."""
    with program.open("rb") as file:
        is_dynamic = f"/{isa.linker}\0".encode() in file.read(4096)
    if not is_dynamic or Path("/", isa.linker).exists():
        return ""
    if not Path("/usr", isa.triplet, isa.linker).exists():
        raise InputError(
            f"{program} needs /{isa.linker}; link it with -static, or run: "
            f"apt-get install libc6-{isa.architecture}-cross"
        )
    return f"/usr/{isa.triplet}"


def _take_file_settings(args: argparse.Namespace) -> dict[str, str]:
    ours = take_section(args, "files")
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

    file_settings = _take_file_settings(args)
    drive = drive_for_a_program(args)
    _check(args)
    program, isa = _program(args.command[0])
    memory, sysroot = memory_size(args.memory), _sysroot(program, isa)
    gem5 = find_gem5(args.gem5)
    inputs = [*drive.inputs, str(program), str(gem5.binary), *args.command[1:]]
    check_outputs_of_gem5(args, inputs)
    failures, ending = Failures(), None
    with outputs_of(args, drive, failures) as outputs:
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
            start=start_in_gem5(drive, drive.starting_image(progress=True)),
            request_log=str(outputs.log or ""),
            isa=isa.name,
            sysroot=sysroot,
            timeline=outputs.timeline,
        )
        output = (sys.stderr if args.json else sys.stdout).buffer
        ending = run_program(gem5, plan, args.gem5_option, args.outdir, output)
        check_log(ending["readings"], args.log)
    if ending:
        ending["warnings"] += outputs.warnings
        extra = _program_part(args, ending)
        result = drive.result_from(ending["readings"], extra, over_nvme=False)
        print_result(result, args)
    failures.report()
    assert ending
    return int(ending["status"])
