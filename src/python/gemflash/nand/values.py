"""What goes into a bench, and what comes out."""

import operator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..support.errors import InputError


class Address(NamedTuple):
    """A page. `die` counts along the channel: way * dies per way + die."""

    die: int = 0
    plane: int = 0
    block: int = 0
    page: int = 0

    def __str__(self) -> str:
        return " ".join(f"{name} {n}" for name, n in self._asdict().items())


class Geometry(NamedTuple):
    ways: int
    dies_per_way: int
    planes: int
    blocks: int
    pages: int
    page_size: int
    word_line_pages: int
    """The pages that one program takes: more than 1 on a one-shot die."""
    column_cycles: int
    row_cycles: int

    @property
    def dies(self) -> int:
        return self.ways * self.dies_per_way

    @property
    def capacity(self) -> int:
        """In bytes."""
        pages = self.dies * self.planes * self.blocks * self.pages
        return pages * self.page_size


@dataclass
class Outcome:
    """How a step went. It is true if the step has ended well."""

    done: bool = False
    """False until the `together` block that holds the step has ended."""
    violation: str | None = None
    """The name of the rule that it broke. Then no stored data changed."""
    failed: bool = False
    """The cells failed a program or erase that broke no rule."""
    address: Address | None = None
    """Where the violation or failure was."""
    start_ps: int = 0
    end_ps: int = 0
    data: bytes = field(default=b"", repr=False)

    @property
    def latency_ps(self) -> int:
        return self.end_ps - self.start_ps

    @property
    def latency_us(self) -> float:
        return self.latency_ps / 1e6

    def __bool__(self) -> bool:
        return self.done and self.violation is None and not self.failed

    def __str__(self) -> str:
        if self.address is not None:
            return f"{self.violation or 'media_failure'} at {self.address}"
        return f"done in {self.latency_us:g} us" if self.done else "under way"


def whole(name: str, value: Any, limit: int = 2**64) -> int:
    if not hasattr(value, "__index__") or not 0 <= value < limit:
        raise InputError(
            f"{name}: cannot use {value!r}; give a whole number from 0 to "
            f"{limit - 1}"
        )
    return operator.index(value)


def checked_address(at: Any) -> Address:
    """Checks only the form. The die itself refuses a place that it lacks."""
    if not isinstance(at, tuple) or len(at) != len(Address._fields):
        raise InputError(
            f"address: cannot use {at!r}; give an Address(die, plane, block, "
            "page)"
        )
    return Address(*map(whole, Address._fields, at))


def checked_bytes(data: Any) -> bytes:
    try:
        return bytes(memoryview(data))
    except TypeError:
        raise InputError(
            f"data: cannot use a {type(data).__name__}; give bytes"
        ) from None


def position(name: str, word: str, words: tuple[str, ...]) -> int:
    if word not in words:
        raise InputError(
            f"{name}: {word!r} is unknown; use one of {', '.join(words)}"
        )
    return words.index(word)
