"""Reads the GEMFLASH_SETTING declarations out of the C++ sources."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..support.paths import MODEL

DRIVE_LAYERS = ("nand", "channel", "ftl", "controller", "front/nvme", "drive")

_STRINGS = r'((?:\s*"[^"]*")+)\s*'
_DECLARATION = re.compile(
    r"^\s*GEMFLASH_SETTING\(\s*(\w+),\s*(\w+),"
    + ",".join([_STRINGS] * 4)
    + r"\)",
    re.MULTILINE,
)


class Setting(NamedTuple):
    kind: str
    field: str
    key: str
    default: str
    range: str
    meaning: str
    file: Path


def declared_in(file: Path) -> list[Setting]:
    settings = []
    for kind, field, *literals in _DECLARATION.findall(file.read_text()):
        key, default, limits, meaning = (
            "".join(re.findall(r'"([^"]*)"', text)) for text in literals
        )
        settings.append(
            Setting(kind, field, key, default, limits, meaning, file)
        )
    return settings


@cache
def drive_settings() -> dict[str, Setting]:
    """Every setting of a drive, policies' options included, by key."""
    return {
        setting.key: setting
        for layer in DRIVE_LAYERS
        for pattern in ("*.def", "policies/*.cc")
        for file in sorted((MODEL / layer).glob(pattern))
        for setting in declared_in(file)
    }
