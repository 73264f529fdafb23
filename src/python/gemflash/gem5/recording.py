"""Records the window of a --timeline, which the launcher then draws.

`window` is empty, or has a `start` and a `length` in ps, and the files for the
bus's `cycles` and for the `rest`.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def record(controller: Any, window: Mapping[str, Any]) -> None:
    """Call it before gem5 instantiates."""
    if window:
        controller.window_cycles = window["cycles"]


def start_recording(controller: Any, window: Mapping[str, Any]) -> None:
    """The window's times count from the next request."""
    if window:
        controller.openWindow(window["start"], window["length"])


def end_recording(controller: Any, window: Mapping[str, Any]) -> None:
    if window:
        recorded = json.dumps(controller.closeWindow())
        Path(window["rest"]).write_text(recorded)
