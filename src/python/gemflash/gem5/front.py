"""Joins a drive to a front: a FlashFolder or a FlashMemory."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..settings.config import resolve
from ..support.errors import InputError
from .drive import wire


def take_settings(front: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Gives `front` the settings of its section, and returns the others."""
    known = front.setting_texts()
    section = next(iter(known)).partition(".")[0]
    own = {k: str(v) for k, v in settings.items() if k.startswith(section)}
    for key in sorted(own.keys() - known.keys()):
        [nearest] = difflib.get_close_matches(key, known, 1, 0)
        raise InputError(f"{key}: no such setting; did you mean {nearest}?")
    front.configure(own)
    return {key: settings[key] for key in settings if key not in own}


def joined(
    front: Any, texts: Mapping[str, str], start: Mapping[str, Any]
) -> Any:
    """Builds a drive as the `controller` child of `front`, and connects it."""
    front.controller = wire(texts, **start)
    front.drive_port = front.controller.host_port
    return front


def with_drive(
    front: Any,
    drive: str | Path | None,
    settings: Mapping[str, Any] | None,
    start: Mapping[str, Any],
) -> Any:
    rest = take_settings(front, settings or {})
    return joined(front, resolve(drive, rest), start)


def add_numbered(board: Any, stem: str, child: Any) -> None:
    """Makes `child` board.STEM0, or the first of STEM1 and on that is free."""
    index = 0
    while hasattr(board, f"{stem}{index}"):
        index += 1
    setattr(board, f"{stem}{index}", child)
