"""The options that `gemflash linux` and `gemflash se` share."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from ..support.errors import InputError, OutputError
from ..support.files import PathLike, check_outputs
from .plan import LOG_FAILED, OUTPUTS

MIB = 1 << 20
_IN_OUTDIR = (*OUTPUTS, "stats.txt", "config.ini", "config.json")


def add_binary_option(add: Callable[..., object]) -> None:
    add(
        "--gem5",
        metavar="BINARY",
        help="a gem5 binary in its build tree "
        "(default: $GEM5, or gem5.opt on PATH)",
    )


def add_cpu_option(add: Callable[..., object], meaning: str) -> None:
    add(
        "--cpu",
        choices=["atomic", "timing", "o3"],
        default="atomic",
        help=f"{meaning} (default: atomic)",
    )


def add_memory_option(add: Callable[..., object], default: str) -> None:
    add(
        "--memory",
        default=default,
        metavar="SIZE",
        help=f"128MiB to 3GiB (default: {default})",
    )


def add_output_options(add: Callable[..., object], debug_flag: str) -> None:
    """`debug_flag` is the one that the help shows as an example."""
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
        help=f"pass one on, as in --gem5-option=--debug-flags={debug_flag}",
    )


def add_log_option(add: Callable[..., object]) -> None:
    add(
        "--log",
        type=Path,
        metavar="FILE",
        help="write a row for each request, as CSV or, by its name, .parquet",
    )


def memory_size(text: str) -> int:
    """The value of --memory, in bytes."""
    from ..support.amounts import read_size

    size = read_size(text) or 0
    if size % MIB or not 128 * MIB <= size <= 3072 * MIB:
        raise InputError(
            f"--memory: cannot use '{text}'; give whole MiB or GiB, "
            "from 128MiB to 3GiB"
        )
    return size


def start_of(option: str, file: Path) -> bytes:
    """The first bytes of the file that an option names."""
    try:
        with file.open("rb") as opened:
            return opened.read(512)
    except OSError as error:
        raise InputError(
            f"{option}: cannot read {file}: {error.strerror}; "
            "name another file"
        ) from None


def check_outputs_of_gem5(
    args: argparse.Namespace,
    inputs: Iterable[PathLike | None],
    copies: Iterable[Path] = (),
) -> None:
    """`copies` are the files and folders that come out of the guest."""
    named = [(key, getattr(args, key, None)) for key in ("log", "timeline")]
    outputs = [(key, file) for key, file in named if file]
    # The rest are made as needed, so only those that exist can clash.
    kept = [args.outdir / name for name in _IN_OUTDIR] if args.outdir else []
    for option, files in ("--outdir", kept), ("--copy-out", copies):
        outputs += [(option, file) for file in files if file.is_file()]
    check_outputs(outputs, inputs, streams=["log"])


def check_log(readings: dict[str, float], log: Path | None) -> None:
    """Takes the word of a failed request log out of gem5's readings."""
    if readings.pop(LOG_FAILED, 0):
        raise OutputError(
            f"{log}: could not write all of the request log; free some space "
            "or name another file"
        )
