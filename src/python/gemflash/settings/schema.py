"""Reads the GEMFLASH_SETTING declarations out of the C++ sources."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..support.paths import MODEL

DRIVE_LAYERS = (
    *("nand", "channel", "media", "cache", "ftl", "controller"),
    *("firmware", "front/nvme", "drive"),
)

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
    # A user's comments may be in any encoding.
    code = file.read_text("utf-8", errors="replace")
    found = _DECLARATION.findall(code) if "GEMFLASH_SETTING" in code else []
    for kind, field, *literals in found:
        key, default, limits, meaning = (
            "".join(re.findall(r'"([^"]*)"', text)) for text in literals
        )
        settings.append(
            Setting(kind, field, key, default, limits, meaning, file)
        )
    return settings


def _matching(layer: str, *patterns: str) -> list[Setting]:
    return [
        setting
        for pattern in patterns
        for file in sorted((MODEL / layer).glob(pattern))
        for setting in declared_in(file)
    ]


def options_in(layer: str) -> list[Setting]:
    """The settings of what plugs into a layer: its policies, and its FTLs.

    Each declares its own, so that adding one edits no other file. In gem5
    they have no parameter, and travel in `policy_options`.
    """
    return _matching(layer, "policies/*.cc", "*/*_ftl.cc", "*/*.def")


@cache
def drive_settings() -> dict[str, Setting]:
    """Every setting of a drive, by key, options included."""
    return {
        setting.key: setting
        for layer in DRIVE_LAYERS
        for setting in [*_matching(layer, "*.def"), *options_in(layer)]
    }


def all_keys() -> set[str]:
    """A drive's, and those of the front ends that are not part of one."""
    fronts = _matching("front", "*/*.def")
    return {*drive_settings(), *(setting.key for setting in fronts)}
