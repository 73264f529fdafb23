"""Joins a drive to a front: a FlashFolder or a FlashMemory."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from m5.objects import FlashMemory

from ..extension.chosen import Extensions
from ..support.errors import InputError
from .drive import extension_options, resolved, wire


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
    if isinstance(front, FlashMemory):
        # Its cache has an eviction policy too.
        front.policy_options = [
            *(f"{k}={texts[k]}" for k in texts if k.startswith("eviction.")),
            *extension_options(front.controller._extensions, texts),
        ]
    front.drive_port = front.controller.host_port
    return front


def with_drive(
    front: Any,
    drive: str | Path | None,
    settings: Mapping[str, Any] | None,
    start: Mapping[str, Any],
) -> Any:
    given = dict(settings or {})
    # An extension's key may begin as the front's do.
    theirs = {
        setting.key: given.pop(setting.key)
        for setting in Extensions.of(start.get("extensions")).settings
        if setting.key in given
    }
    rest = take_settings(front, given) | theirs
    return joined(front, resolved(drive, rest, start), start)


def numbered(board: Any, stem: str) -> list[Any]:
    """The children board.STEM0, board.STEM1 and on."""
    children: list[Any] = []
    while hasattr(board, name := f"{stem}{len(children)}"):
        children.append(getattr(board, name))
    return children


def add_numbered(board: Any, stem: str, child: Any) -> None:
    """Makes `child` the next of those."""
    setattr(board, f"{stem}{len(numbered(board, stem))}", child)
