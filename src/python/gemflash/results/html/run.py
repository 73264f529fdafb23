"""One result, read with care, as its file may have been edited or damaged."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...support.errors import InputError
from ...support.version import SCHEMA

REMEDY = "give what --json printed, or a gem5 or sweep output folder"
_ABSENT = object()
# A larger number is damage: no run comes near it. The bound also keeps sums
# finite.
_LARGEST = 1e30


@dataclass(frozen=True)
class Run:
    """Fields are named by dotted paths, as in "stats.channels.0.sneaks"."""

    name: str
    document: Mapping[str, Any]
    # The file to blame for a bad field.
    place: str
    notes: tuple[str, ...] = ()
    colour: str = ""

    def renamed(self, name: str) -> "Run":
        return replace(self, name=name)

    def _find(self, path: str) -> Any:
        found: Any = self.document
        for name in path.split("."):
            if isinstance(found, list) and name.isdigit():
                found = found[int(name)]
            elif isinstance(found, Mapping) and name in found:
                found = found[name]
            else:
                return _ABSENT
        return found

    def damaged(self, path: str, problem: str) -> InputError:
        return InputError(
            f"{self.place}: {path} {problem}, so the result is damaged; save "
            "it again with --json"
        )

    def _typed(self, path: str, value: Any, kind: Any, what: str) -> Any:
        if not isinstance(value, kind):
            missing = value is _ABSENT
            raise self.damaged(
                path, "is missing" if missing else f"is not {what}"
            )
        return value

    def _number(self, path: str, value: Any) -> float:
        if (
            not 0
            <= self._typed(path, value, int | float, "a number")
            < _LARGEST
        ):
            raise self.damaged(path, "is out of range")
        return float(value)

    def has(self, path: str) -> bool:
        found = self._find(path)
        return found is not _ABSENT and found is not None

    def number(self, path: str) -> float:
        return self._number(path, self._find(path))

    def optional(self, path: str) -> float | None:
        return self.number(path) if self.has(path) else None

    def text(self, path: str) -> str:
        return str(self._typed(path, self._find(path), str, "text"))

    def section(self, path: str) -> Mapping[str, Any]:
        found: Mapping[str, Any] = self._typed(
            path, self._find(path), Mapping, "an object"
        )
        return found

    def numbers(self, path: str) -> dict[str, float]:
        return {
            name: self._number(f"{path}.{name}", value)
            for name, value in self.section(path).items()
        }

    def items(self, path: str) -> list[str]:
        """The paths of a list's items."""
        items = self._typed(path, self._find(path), list, "a list")
        return [f"{path}.{index}" for index in range(len(items))]

    def table(self, path: str, *columns: str, gaps: str = "") -> list[Any]:
        """Columns of one length. The one named by `gaps` may hold nulls."""
        found = [
            [
                self.optional(cell) if column == gaps else self.number(cell)
                for cell in self.items(f"{path}.{column}")
            ]
            for column in columns
        ]
        if len({len(column) for column in found}) > 1 or not found[0]:
            raise self.damaged(path, "has columns that are empty or unequal")
        return found

    def settings(self) -> dict[str, str]:
        """Its drive and starting state, by key."""
        start = ("precondition", "image", "seed")
        return {
            **flattened(self.section("drive")),
            **{key: str(self.document[key]) for key in start if self.has(key)},
        }


def checked_run(name: str, document: Any) -> Run:
    """Refuses anything but a result document of this version."""
    if not isinstance(document, Mapping) or "schema" not in document:
        raise InputError(f"{name}: not a result; {REMEDY}")
    if document["schema"] != SCHEMA:
        raise InputError(
            f"{name}: this gemflash reads results of schema {SCHEMA}, not "
            f"{document['schema']!r:.20}; upgrade gemflash"
        )
    return Run(name, document, name)


def flattened(tree: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat = {}
    for name, value in tree.items():
        if isinstance(value, Mapping):
            flat.update(flattened(value, f"{prefix}{name}."))
        else:
            parts = value if isinstance(value, list) else [value]
            flat[f"{prefix}{name}"] = ", ".join(map(value_text, parts))
    return flat


def value_text(value: object) -> str:
    """A value as a drive file writes it, with `true` and `false`."""
    return str(value).lower() if isinstance(value, bool) else str(value)
