"""A calibration from start to end."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING

from ...drive import Drive
from ...settings import config
from ...support.errors import InputError
from .knobs import Knobs, Wanted, bound_doubts, knobs_for, usual_choice
from .measurements import (
    Source,
    folder_among,
    held_out,
    read_measurements,
    sources_in,
)
from .outcome import Calibration, compared
from .point import Point
from .search import STEPS, Changes, Search, search_bar
from .sustained.fit import calibrate_folder
from .trials import Trials, threads

if TYPE_CHECKING:
    from ...extension.chosen import Given

# The reported errors come from runs this much longer than the search's.
_LONGER = 5
_MOST_COMBINATIONS = 256
_USUAL_REQUESTS = 10_000


def calibrate(
    measurements: Source | Iterable[Source],
    drive: config.DriveSource = None,
    settings: Mapping[str, object] | None = None,
    *,
    fit: Wanted | None = None,
    hold_out: float | str | Iterable[str] = 0.25,
    requests: int = _USUAL_REQUESTS,
    precondition: str = "fill",
    seed: int = 1,
    progress: bool = False,
    extensions: "Given" = None,
) -> Calibration:
    """Fits `drive`, changed by `settings`, to files, Points or one folder.

    `fit` lists keys, or maps each to None, to bounds ("20us..90us") or to a
    list of values to try. `hold_out` is the share of the points that the fit
    does not see, or their names. `requests` is the length of a trial run.
    A folder's loads have lengths and starts of their own.
    """
    if not isinstance(requests, int) or requests < 100:
        raise InputError(f"requests: cannot use {requests}; use 100 or more")
    base = Drive(
        drive,
        settings,
        precondition=precondition,
        seed=seed,
        extensions=extensions,
    )
    given = {
        key: base.settings[key]
        for key, origin in base.settings.origins.items()
        if not origin
    }
    sources = sources_in(measurements)
    if folder := folder_among(sources):
        whole = calibrate_folder(
            folder,
            drive,
            given,
            fit=fit,
            hold_out=hold_out,
            seed=seed,
            progress=progress,
            extensions=base.extensions,
        )
        if requests != _USUAL_REQUESTS:
            whole.warnings.append(
                "requests changes nothing, as a folder's loads have their own "
                "lengths"
            )
        return whole
    points = read_measurements(sources)
    unseen = held_out(points, hold_out, seed)
    seen = [point for point in points if point.name not in unseen]
    if fit is None:
        shaped = drive is not None or any("geometry." in key for key in given)
        fit = usual_choice(base.settings, seen, given, shaped=shaped)
    knobs = knobs_for(fit, base.settings)

    def build(changes: Changes) -> Drive:
        return Drive(
            drive,
            given | dict(changes),
            precondition=precondition,
            seed=seed,
            extensions=base.extensions,
        )

    with threads() as pool:
        changes, refusals = _best(
            Trials(build, requests, pool), seen, knobs, progress
        )
        simulated = Trials(build, _LONGER * requests, pool)(changes, points)
    bounds = {dial.key: dial.bounds() for dial in knobs.dials}
    bounds |= {key: " or ".join(v) for key, v in knobs.switches.items()}
    fitted = {
        key: {
            "value": value,
            "start": base.settings[key],
            "bounds": bounds[key],
        }
        for key, value in changes.items()
    }
    warnings = [note for point in points for note in point.notes] + refusals
    warnings += bound_doubts(knobs, changes)
    if hold_out and not unseen:
        warnings.append("there are too few points to leave any out")
    return Calibration(
        drive,
        given,
        fitted,
        [
            compared(point, ours, point.name in unseen)
            for point, ours in zip(points, simulated, strict=True)
        ],
        list(dict.fromkeys(warnings)),
        base.seed,
        precondition,
        base.extensions,
    )


def _best(
    simulate: Trials, points: Sequence[Point], knobs: Knobs, progress: bool
) -> tuple[dict[str, str], list[str]]:
    """The best changes, and why any combination was skipped."""
    count = math.prod(map(len, knobs.switches.values()))
    if count > _MOST_COMBINATIONS:
        raise InputError(
            f"fit: the listed values make {count:,} combinations, each a fit "
            f"of its own; keep to {_MOST_COMBINATIONS}"
        )
    searches = []
    refusals = []
    for values in product(*knobs.switches.values()):
        fixed = dict(zip(knobs.switches, values, strict=True))
        try:
            searches.append(Search(simulate, points, knobs.dials, fixed))
        except InputError as error:
            refusals.append(str(error))
    if not searches:
        raise InputError(refusals[0])
    # The better half goes on to each next step.
    counts = [math.ceil(len(searches) / 2**i) for i in range(len(STEPS))]
    with search_bar(sum(counts), progress) as bar:
        simulate.on_trial = bar.refresh
        for step, kept in zip(STEPS, counts, strict=True):
            del searches[kept:]
            for search in searches:
                search.advance(step)
                bar.update()
            searches.sort(key=Search.cost)
    return searches[0].found(), [f"skipped: {why}" for why in refusals]
