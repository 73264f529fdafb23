"""The values that each varied key takes, and how results show them."""

import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...support.errors import InputError
from ..designs import MOST_DESIGNS

Label = str | int | float | bool

# The values of these keys are names, so "007" stays text.
_NAMES = ("drive", "image", "job", "trace", "workload", "device", "command")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_REAL = re.compile(r"-?(0|[1-9][0-9]{0,14})?(\.[0-9]+|(?<=[0-9]))(e-?[0-9]+)?")


class Choice(NamedTuple):
    label: Label
    value: Any


def label_text(label: object) -> str:
    """As it is written in --vary."""
    return str(label).lower() if isinstance(label, bool) else str(label)


def name_of(point: Mapping[str, Label]) -> str:
    return " ".join(f"{key}={label_text(x)}" for key, x in point.items())


def choices(key: str, values: Any) -> list[Choice]:
    """`values` is a list, or a dictionary that gives each one a name."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{key}: give a list of values, not {values!r}")
    if isinstance(values, Mapping):
        texts, given = list(map(str, values)), list(values.values())
    else:
        given = [
            value.tolist() if hasattr(value, "tolist") else value
            for value in itertools.islice(values, MOST_DESIGNS + 1)
        ]
        texts = [_text(key, value) for value in given]
    if not texts or "" in texts:
        raise InputError(f"{key}: a value is missing; write them as A,B,C")
    labels = list(texts) if key in _NAMES else _typed(texts)
    seen = set()
    for label in labels:
        if label in seen:
            raise InputError(f"{key}: {label} is there twice; give it once")
        seen.add(label)
    return list(map(Choice, labels, given))


def _text(key: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(_text(key, item) for item in value)
    if not isinstance(value, str | int | float | os.PathLike):
        raise InputError(
            f"{key}: {type(value).__name__} values need names; give a "
            'dictionary, as in {"first": ..., "second": ...}'
        )
    return label_text(value)


def _typed(texts: list[str]) -> list[Label]:
    """One type for all of a key's values, as a table's column needs."""
    if all(map(_WHOLE.fullmatch, texts)):
        return [int(text) for text in texts]
    if all(
        _REAL.fullmatch(text) and math.isfinite(float(text)) for text in texts
    ):
        return [float(text) for text in texts]
    if set(texts) <= {"true", "false"}:
        return [text == "true" for text in texts]
    return list(texts)
