"""Puts an NVMe drive on a board of gem5's standard library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from m5.objects import NvmeSsd

from ..support.errors import InputError
from .drive import resolved, wire
from .platforms import plug_in, takes_msix


def attach_resolved(
    board: Any,
    texts: Mapping[str, str],
    *,
    contents: str | Path = "",
    write_through: bool = False,
    **start: Any,
) -> Any:
    """As attach_nvme, but given the text of every setting."""
    nvme = NvmeSsd(contents=str(contents), write_through=write_through)
    nvme.configure(texts)
    nvme.controller = wire(texts, **start)
    nvme.drive_port = nvme.controller.host_port
    plug_in(board, nvme)
    return nvme


def attach_nvme(
    board: Any,
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **start: Any,
) -> Any:
    """Adds a drive to a board whose workload is set, and returns its NvmeSsd.

    The arguments are make_drive's, and its result is the `controller` child.
    `start` also takes `contents`, a raw disk image, and `write_through`.
    """
    asked = (settings or {}).get("nvme.interrupts")
    if asked == "msix" and not takes_msix(board):
        raise InputError(
            "nvme.interrupts: this board takes no MSI-X; use intx"
        )
    return attach_resolved(board, resolved(drive, settings, start), **start)
