"""Reads the numbers that users write, with the model's own parser."""

import operator
from typing import Any

from .errors import InputError
from .native import core


def _encoded(text: str) -> bytes:
    """A lone surrogate, from a command's argument, has no C++ form."""
    return text.strip().encode(errors="backslashreplace")


def read_amount(kind: str, text: str) -> float | None:
    """Reads "75us" as a "duration", and so on; None if it is not one.

    core/notation.cc lists the kinds and their units.
    """
    amount: float | None = core.amount(kind, _encoded(text))
    return amount


def units_of(kind: str) -> dict[str, float]:
    """The scale of each unit that has an ASCII name, from the smallest."""
    return {name: scale for name, scale in core.units(kind) if name.isascii()}


def _whole(amount: float | None) -> int | None:
    return int(amount) if amount is not None and amount.is_integer() else None


def read_size(text: str) -> int | None:
    """The bytes in "16KiB"; None if that is not a whole number of them."""
    return _whole(read_amount("size", text))


def read_fio_size(text: str) -> int | None:
    """As `read_size`, but in fio's notation, such as "16k"."""
    return _whole(core.fio_amount(_encoded(text)))


def whole_number(key: str, value: Any, most: int = 10**15) -> int:
    """Checks a count that may be left out, and gives 0 if it was."""
    if value is None:
        return 0
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not hasattr(value, "__index__") or not 1 <= value <= most:
        raise InputError(
            f"{key}: {value!r} will not do; use a whole number from 1 to "
            f"{most:,}"
        )
    return operator.index(value)
