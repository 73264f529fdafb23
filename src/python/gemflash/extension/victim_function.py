"""A victim policy that is given to `Drive` as a plain function."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..support.errors import RunError
from .python_policy import Candidate

VictimFunction = Callable[[Sequence[Candidate]], int]


def name_of(policy: VictimFunction) -> str:
    """A function's own name, or its class's if it is an object."""
    function = getattr(policy, "func", policy)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def checked(policy: VictimFunction) -> Callable[[list[Any]], int]:
    """Wraps a victim policy, so that a bad answer is a clear error."""

    def choose(rows: list[Any]) -> int:
        chosen = policy([Candidate(*row) for row in rows])
        if not hasattr(chosen, "__index__") or not 0 <= chosen < len(rows):
            raise RunError(
                f"victim_policy returned {chosen!r}; return a position from "
                f"0 to {len(rows) - 1}"
            )
        return operator.index(chosen)

    return choose
