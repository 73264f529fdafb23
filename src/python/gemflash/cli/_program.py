"""What `gemflash linux` and `gemflash se` do around their run in gem5."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..support.files import Failures
from ._options import (
    add_drive_options,
    add_gdb_option,
    add_timeline_options,
    settings_from,
)

if TYPE_CHECKING:
    from ..drive import Drive


def add_program_options(parser: argparse.ArgumentParser) -> None:
    add_drive_options(parser)
    add_gdb_option(parser)
    add_timeline_options(parser, "counted from the first request")


def take_section(args: argparse.Namespace, section: str) -> dict[str, str]:
    """Moves a front's settings out of args.set, and returns them."""
    settings = settings_from(args)
    ours = {k: v for k, v in settings.items() if k.startswith(f"{section}.")}
    args.set = [a for a in args.set if a.split("=")[0].strip() not in ours]
    return ours


@dataclass
class Outputs:
    """What a plan needs, to write a request log and a timeline."""

    log: Path | None = None
    timeline: dict[str, Any] = field(default_factory=dict)
    # Filled once the run is over.
    warnings: list[str] = field(default_factory=list)


@contextmanager
def outputs_of(
    args: argparse.Namespace, drive: "Drive", failures: Failures
) -> Iterator[Outputs]:
    """Surrounds the run. `failures` notes a file that cannot be written."""
    from ..drive import timeline_if_asked
    from ..workload.request_log import csv_for

    outputs, window = Outputs(), None
    asked = (args.timeline, args.timeline_start, args.timeline_length)
    with failures.noted(), ExitStack() as stack:
        if window := timeline_if_asked(*asked):
            planes = bool(drive.facts["independent_planes"])
            outputs.timeline = stack.enter_context(
                window.recording_in_gem5(failures, independent_planes=planes)
            )
        if args.log:
            # So that a failure of the log does not cost the timeline.
            stack.enter_context(failures.noted())
            outputs.log = stack.enter_context(csv_for(args.log.absolute()))
        yield outputs
    outputs.warnings = window.warnings if window else []
