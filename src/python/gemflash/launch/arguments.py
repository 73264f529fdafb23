"""What the commands that build a computer in gem5 share."""

from collections.abc import Callable
from pathlib import Path

from ..support.errors import InputError

MIB = 1 << 20


def add_binary_option(add: Callable[..., object]) -> None:
    add(
        "--gem5",
        metavar="BINARY",
        help="a gem5 binary in its build tree "
        "(default: $GEM5, or gem5.opt on PATH)",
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
    try:
        with file.open("rb") as opened:
            return opened.read(512)
    except OSError as error:
        raise InputError(
            f"{option}: cannot read {file}: {error.strerror}; "
            "name another file"
        ) from None
