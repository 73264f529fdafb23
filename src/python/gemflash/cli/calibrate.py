"""Fit a preset to measurements of a real drive.

Reads fio's JSON output, CSV or a folder of measurements, and writes a drive
file. Some points are left out of the fit; the errors on those show how far it
can be trusted.
"""

import argparse
import json
import re
from pathlib import Path

from ..support.errors import InputError
from ..support.files import Failures
from ._options import (
    add_extension_option,
    add_json_option,
    add_setting_option,
    settings_from,
    warn,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "measurements",
        nargs="+",
        metavar="MEASUREMENTS",
        help="output of fio --output-format=json, or CSV with the columns "
        "workload, block_size_bytes, queue_depth and iops, and any of "
        "mean_lat_us, p50_us, p99_us and p999_us; or one folder of "
        "measurements under sustained writes, as docs/validation.md says",
    )
    parser.add_argument(
        "--drive",
        metavar="PRESET_OR_FILE",
        help="the drive to start from (default: tlc-nvme)",
    )
    add_setting_option(parser)
    add_extension_option(parser)
    parser.add_argument(
        "--fit",
        action="append",
        default=[],
        metavar="KEY[=LOW..HIGH|=A,B,C]",
        help="a setting to fit, with its bounds or the values to try; "
        "repeatable (default: the flash's times, the channel's and link's "
        "rates, the firmware's costs and, with no --drive, the ways; but "
        "nothing that --set names)",
    )
    parser.add_argument(
        "--hold-out",
        action="append",
        default=[],
        metavar="SHARE|POINT",
        help="the share of points to leave out of the fit (default 0.25), or "
        "a point such as randread:4k:32; repeatable",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the drive file to write (default: the first file's name with "
        ".toml, in this folder)",
    )
    parser.add_argument(
        "--requests",
        type=int,
        default=10_000,
        metavar="N",
        help="the length of a trial run; deep queues get more, and large "
        "blocks fewer (default 10000)",
    )
    parser.add_argument(
        "--precondition",
        choices=["fill", "steady"],
        default="fill",
        help="the state that the drive was measured in (default: fill)",
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    add_json_option(parser)


def _wanted(args: argparse.Namespace) -> dict[str, str | None] | None:
    wanted: dict[str, str | None] = {}
    for text in args.fit:
        key, equals, limits = (part.strip() for part in text.partition("="))
        if key in wanted:
            raise InputError(f"--fit {key}: it is given twice; drop one")
        wanted[key] = limits if equals else None
    return wanted or None


def _hold_out(given: list[str]) -> float | list[str]:
    if len(given) == 1 and re.fullmatch(r"-?(\d+\.?\d*|\.\d+)%?", given[0]):
        return float(given[0].rstrip("%")) / (100 if "%" in given[0] else 1)
    return given or 0.25


def _output(args: argparse.Namespace) -> Path:
    from ..extension.chosen import Extensions
    from ..studies.calibrate.outcome import SIGNATURE, check_output

    named = args.output is not None
    first = Path(args.measurements[0])
    stem = first.resolve().name if first.is_dir() else first.stem
    target = Path(args.output if named else f"{stem}.toml")
    inputs = first.iterdir() if first.is_dir() else args.measurements
    check_output(target, args.drive, inputs, Extensions.of(args.extension))
    if not named and target.exists():
        with target.open("rb") as file:
            if file.read(len(SIGNATURE)) != SIGNATURE.encode():
                raise InputError(
                    f"{target} exists, and is not an earlier fit; name a "
                    "file with --output"
                )
    return target


def main(args: argparse.Namespace) -> int:
    from ..studies.calibrate import calibrate, read_measurements
    from ..studies.calibrate.measurements import folder_among

    points = folder_among(args.measurements) or read_measurements(
        args.measurements
    )
    output = _output(args)
    calibration = calibrate(
        points,
        args.drive,
        settings_from(args),
        fit=_wanted(args),
        hold_out=_hold_out(args.hold_out),
        requests=args.requests,
        precondition=args.precondition,
        seed=args.seed,
        progress=True,
        extensions=args.extension,
    )
    failures = Failures()
    written = None
    with failures.noted():
        calibration.save(output)
        written = str(output)
    for warning in calibration.warnings:
        warn(warning)
    if args.json:
        document = calibration.to_dict() | {"output": written}
        print(json.dumps(document, indent=2, allow_nan=False))
    else:
        print(calibration.summary() + f"\n\nWrote {output}" * bool(written))
    failures.report()
    return 0
