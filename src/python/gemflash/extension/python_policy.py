"""Policies in Python: what their files build on, and what the model calls."""

import importlib
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ..support.errors import InputError
from ..support.paths import PACKAGE


class Candidate(NamedTuple):
    """A group of blocks that could be collected."""

    valid: int
    """Mapping units that would have to move, out of `capacity`."""
    capacity: int
    erases: int
    age: int
    """Host units written to the drive since the group was filled."""


class Setting(NamedTuple):
    """A class attribute that, in each policy, is the setting's value."""

    key: str
    default: bool | int | float | str
    """Its type is the setting's."""
    meaning: str = ""
    least: float = -math.inf
    most: float = math.inf

    def read(self, text: str) -> object:
        kind = type(self.default)
        try:
            if kind is bool:
                return {"true": True, "false": False}[text]
            value: Any = kind(text)
        except (KeyError, ValueError):
            forms = {bool: "true or false", int: "a whole number"}
            raise InputError(
                f"{self.key}: cannot read '{text}'; write "
                + forms.get(kind, "a number")
            ) from None
        if kind is not str and not (
            self.least <= value <= self.most and math.isfinite(value)
        ):
            raise InputError(
                f"{self.key}: {text} is out of range; use {self.least:g} to "
                f"{self.most:g}"
            )
        return value


class Counter(NamedTuple):
    """A class attribute that, in each policy, is a statistic to add to."""

    meaning: str


class VictimPolicy:
    """`class Mine(VictimPolicy, name="mine")` serves ftl.gc=mine.

    A checkpoint keeps the attributes that it sets on itself, which must then
    be numbers, text, and lists, tuples, sets and dictionaries of those.
    """

    registered_as: ClassVar[str | None] = None

    def __init_subclass__(cls, name: str | None = None) -> None:
        cls.registered_as = name

    def choose(self, candidates: Sequence[Candidate]) -> int:
        """Returns a position among a domain's candidates."""
        raise NotImplementedError("it has no choose()")


def declared(policy: type, kind: type) -> dict[str, Any]:
    """Its Settings or its Counters, by attribute."""
    members = {name: getattr(policy, name, None) for name in dir(policy)}
    return {name: one for name, one in members.items() if type(one) is kind}


def told(error: BaseException) -> str:
    """An exception of the user's code, with the line that raised it."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    ours = ("<", str(PACKAGE), *importlib.__path__)
    theirs = [one for one in frames if not one.filename.startswith(ours)]
    place = f" at {theirs[0].filename}:{theirs[0].lineno}" if theirs else ""
    return f"{type(error).__name__}{place}: {error}"


class Adapter:
    """What python/victim_policy.hh calls. An error goes back as text."""

    def __init__(
        self, policy: type[VictimPolicy], title: str, texts: Mapping[str, str]
    ) -> None:
        self._title = title
        self.meanings = {
            name: counter.meaning
            for name, counter in declared(policy, Counter).items()
        }
        self._given = dict.fromkeys(self.meanings, 0) | {
            name: setting.read(texts[setting.key])
            for name, setting in declared(policy, Setting).items()
        }
        # Its own __init__() may use the settings.
        self._policy = object.__new__(policy)
        vars(self._policy).update(self._given)
        try:
            policy.__init__(self._policy)
        except Exception as error:
            raise InputError(f"{title} raised {told(error)}") from None

    def __call__(self, rows: list[Any]) -> int | str:
        try:
            chosen = self._policy.choose([Candidate(*row) for row in rows])
        except (Exception, SystemExit) as error:
            return f"{self._title} raised {told(error)}"
        if not hasattr(chosen, "__index__") or not 0 <= chosen < len(rows):
            return f"{self._title} chose {chosen!r}, of {len(rows)} candidates"
        for name in self.meanings:
            count = getattr(self._policy, name)
            if not hasattr(count, "__index__") or not 0 <= count < 2**53:
                return (
                    f"{self._title} added {count!r} to its counter {name}; "
                    "add whole numbers"
                )
        return operator.index(chosen)

    def take_counts(self) -> list[int]:
        counts = [int(getattr(self._policy, name)) for name in self.meanings]
        vars(self._policy).update(dict.fromkeys(self.meanings, 0))
        return counts

    def save(self) -> bytes | str:
        """As a literal, so that loading a checkpoint runs no code."""
        from ast import literal_eval

        state = {
            name: value
            for name, value in vars(self._policy).items()
            if name not in self._given
        }
        for name, value in state.items():
            try:
                literal_eval(repr(value))
            except (SyntaxError, ValueError):
                return (
                    f"{self._title} has a {type(value).__name__} in {name}, "
                    "which a checkpoint cannot keep; use numbers, text, "
                    "lists, tuples, sets and dictionaries"
                )
        return repr(state).encode()

    def load(self, state: bytes) -> None:
        from ast import literal_eval

        vars(self._policy).update(literal_eval(state.decode()))
