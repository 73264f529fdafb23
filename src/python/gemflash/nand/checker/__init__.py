"""Judges a bus trace by the ONFI rules and the drive's stated times.

It shares no table or code with the model, so that a mistake in either shows
as a disagreement. It trusts only the cycles: the trace's `busy` rows are
judged too.
"""

import os
from collections.abc import Iterator, Mapping

from ...settings import config
from ...support.errors import InputError
from ..trace import BusTrace
from .datasheet import Datasheet
from .decoder import Decoder
from .findings import RULES, Finding

__all__ = ["RULES", "Finding", "check"]


def check(
    trace: str | os.PathLike[str],
    drive: config.DriveSource = None,
    settings: Mapping[str, object] | None = None,
) -> Iterator[Finding]:
    """Every breach of a rule in a trace that was made on this drive."""
    resolved = config.resolve(drive, settings)
    with resolved.blamed():
        sheet = Datasheet(resolved)
    rows = BusTrace(trace)
    for shape in rows.shapes.values():
        for name, count in shape._asdict().items():
            if count != getattr(sheet, name):
                raise InputError(
                    f"{rows.path}: was made with geometry.{name}={count}, not "
                    f"{getattr(sheet, name)}; give the run's --drive and --set"
                )
    found: list[Finding] = []
    channels = {number: Decoder(sheet, found) for number in rows.shapes}
    for row in rows:
        channels[row.channel].feed(row)
        yield from found
        found.clear()
    for channel in channels.values():
        channel.end()
    yield from found
