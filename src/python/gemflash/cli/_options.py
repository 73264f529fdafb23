"""Options and output that several commands share."""

import argparse
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError
from ..support.files import made_folder as made_folder  # A released name.

if TYPE_CHECKING:
    from ..drive import Drive
    from ..results.result import Result


def add_setting_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting; repeatable",
    )


def add_shrink_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--shrink",
        type=float,
        default=1,
        metavar="N",
        help="about 1/N of the capacity, with the same dies, effective spare "
        "and behaviour",
    )


def add_extension_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--extension",
        action="append",
        default=[],
        metavar="FOLDER",
        help="your own policies and FTLs, for --set to name; repeatable",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json", action="store_true", help="print one JSON document"
    )


def add_drive_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("drive")
    group.add_argument(
        "--drive",
        metavar="PRESET_OR_FILE",
        help="see `gemflash drives` (default: tlc-nvme)",
    )
    add_setting_option(group)
    add_shrink_option(group)
    add_extension_option(group)
    group.add_argument(
        "--history-interval",
        dest="set",
        action="append",
        type="history.interval={}".format,
        metavar="TIME",
        help="the resolution of the result's history, such as 10ms",
    )
    start = group.add_mutually_exclusive_group()
    start.add_argument(
        "--precondition",
        choices=["empty", "fill", "steady", "workload"],
        help="the starting state (default: fill)",
    )
    start.add_argument(
        "--image", metavar="FILE", help="start from a saved drive image"
    )
    group.add_argument("--seed", type=int, default=1, metavar="N")
    group.add_argument(
        "--verify",
        action=argparse.BooleanOptionalAction,
        help="check that every read returns the right write (default: only "
        "with --firmware)",
    )
    group.add_argument(
        "--firmware",
        metavar="FOLDER_OR_ELF",
        help="run real firmware in place of the built-in controller and FTL; "
        "greedy is the one that ships",
    )
    group.add_argument(
        "--profile",
        action="store_true",
        help="give the firmware's cycles and cache misses by function",
    )
    add_json_option(parser)


def add_gdb_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gdb",
        type=int,
        metavar="PORT",
        help="wait on this loopback port for gdb, to debug the firmware",
    )


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--save-image", metavar="FILE", help="save the drive's final state"
    )
    parser.add_argument(
        "--bus-trace", metavar="FILE", help="write every bus cycle, as CSV"
    )


def add_timeline_options(parser: argparse.ArgumentParser, clock: str) -> None:
    """`clock` says what the window's start is counted by."""
    group = parser.add_argument_group("timeline")
    group.add_argument(
        "--timeline",
        metavar="FILE",
        help="write a Perfetto trace of each channel and die; as Chrome's "
        "JSON if its name ends in .json",
    )
    group.add_argument(
        "--timeline-start",
        metavar="TIME",
        help=f"where it starts, {clock} (default: 0)",
    )
    group.add_argument(
        "--timeline-length",
        metavar="TIME",
        help="how long it is (default: 20ms)",
    )


def run_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"save_image": args.save_image, "bus_trace": args.bus_trace}


def settings_from(args: argparse.Namespace) -> dict[str, str]:
    settings = {}
    for assignment in args.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write it as KEY=VALUE")
        # Lists and quoted text may be written as they are in a drive file.
        if value[:1] + value[-1:] == "[]":
            value = value[1:-1]
        settings[key.strip()] = value.replace('"', "")
    return settings


def drive_from(args: argparse.Namespace) -> "Drive":
    from ..drive import Drive

    return Drive(
        args.drive,
        settings_from(args),
        precondition=args.precondition or "fill",
        seed=args.seed,
        verify=args.verify,
        image=args.image,
        shrink=args.shrink,
        firmware=args.firmware,
        profile=args.profile,
        gdb=getattr(args, "gdb", None),
        extensions=args.extension,
    )


def drive_for_a_program(args: argparse.Namespace) -> "Drive":
    if args.precondition == "workload":
        raise InputError(
            "--precondition workload: a program's writes are not known "
            "beforehand; use steady, or an --image from gemflash run"
        )
    return drive_from(args)


def start_in_gem5(drive: "Drive", image: str | None) -> dict[str, Any]:
    """The FlashController's parameters that give its starting state."""
    firmware = drive.firmware and {
        "firmware": drive.firmware.elf,
        "profile": drive.profile,
        "gdb": drive.gdb,
    }
    return {
        **(firmware or {}),
        **(
            {"extensions": drive.extensions.sources}
            if drive.extensions
            else {}
        ),
        "seed": drive.seed,
        "precondition": drive.precondition,
        "verify": drive.verify,
        "image": image or "",
    }


def warn(warning: str) -> None:
    # The result has its warnings too, and matters more than this stream.
    with suppress(OSError):
        print(f"gemflash: warning: {warning}", file=sys.stderr)


def print_result(result: "Result", args: argparse.Namespace) -> None:
    for warning in result.warnings:
        warn(warning)
    print(result.to_json() if args.json else result.summary())
