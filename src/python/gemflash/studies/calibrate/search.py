"""Finds the settings with which the model comes nearest to the points."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from tqdm import tqdm

from ...support.errors import InputError
from .knobs import Dial
from .point import Point

Changes = Mapping[str, str]
Figures = list[dict[str, float]]
Simulate = Callable[[Changes, Sequence[Point]], Figures]

# The scale of the robust loss. Beyond this weighted error, an error in IOPS
# pulls no harder and one in latency pulls ever less, so that a tail which the
# model cannot match does not spoil the rest.
_TYPICAL_ERROR = 0.02
# The weight of a pull back to each starting value, which holds still a setting
# that the points say little about.
_PULL = 0.02
# Slopes are measured over these shares of a dial's range, coarse ones first.
# The noise of queueing would drown the effect of a tiny step.
STEPS = (1 / 16, 1 / 32, 1 / 64)
_MOVES_PER_STEP = 5
_FIRST_STRIDE = 0.2
# The positions at which a dial with no slope is tried. A limit that the runs
# do not yet reach is such a dial.
_SCAN = np.linspace(0, 1, 9)
# The error of settings that the model refuses.
_REFUSED = 10.0


def _errors(points: Sequence[Point], simulated: Figures) -> list[float]:
    return [
        point.weights[figure] * math.log(max(ours[figure], 1e-9) / measured)
        for point, ours in zip(points, simulated, strict=True)
        for figure, measured in point.measured.items()
    ]


def search_bar(steps: int, shown: bool) -> Any:
    return tqdm(
        desc="Fitting",
        total=steps,
        bar_format="{desc}: {percentage:3.0f}% {bar} {elapsed}",
        leave=False,
        disable=None if shown else True,
    )


class Search:
    """Turns the dials, with the `fixed` changes made."""

    def __init__(
        self,
        simulate: Simulate,
        points: Sequence[Point],
        dials: Sequence[Dial],
        fixed: Changes,
    ) -> None:
        self._simulate = simulate
        self._points = points
        self._dials = dials
        self._fixed = dict(fixed)
        self._at = self._start = np.array(
            [dial.position(value) for dial in dials for value in dial.starts]
        )
        figures = [figure for point in points for figure in point.measured]
        self._count = len(figures)
        self._latencies = [figure != "iops" for figure in figures]
        self._latencies += [False] * len(self._start)
        # If the model refuses the start, the user must hear why.
        self._errors_of(self._changes(self._start))

    def advance(self, step: float) -> None:
        if self._dials:
            self._at = self._descend(self._off_plateaus(self._at, step), step)

    def cost(self) -> float:
        return self._cost(self._at)

    def changes(self) -> dict[str, str]:
        """The best changes so far."""
        return self._changes(self._at)

    def found(self) -> dict[str, str]:
        """The best changes so far, less those that make no difference."""
        kept = self.changes()
        errors = self._errors_of(kept)
        for dial in self._dials:
            without = {k: v for k, v in kept.items() if k != dial.key}
            if np.array_equal(self._errors_or_refusal(without), errors):
                kept = without
        return kept

    def _descend(self, start: Any, step: float) -> Any:
        # The solver cannot start on a bound, and it takes its first stride
        # from x_scale only if it starts at zero.
        start = np.clip(start, 1e-6, 1 - 1e-6)
        solution = least_squares(
            lambda move: self._residuals(start + move),
            np.zeros(len(start)),
            jac=lambda move: self._slopes(start + move, step),
            bounds=(-start, 1 - start),
            x_scale=_FIRST_STRIDE,
            loss=self._loss,
            f_scale=_TYPICAL_ERROR,
            ftol=2e-2,
            max_nfev=_MOVES_PER_STEP,
        )
        return start + solution.x

    def _off_plateaus(self, at: Any, step: float) -> Any:
        """Moves each dial that has no slope to the best position of a scan."""
        slopes = self._slopes(at, step)[: self._count]
        for i in np.flatnonzero(~slopes.any(axis=0)):
            moved = np.tile(at, (len(_SCAN), 1))
            moved[:, i] = _SCAN
            at = min([at, *moved], key=self._cost)
        return at

    def _changes(self, at: Any) -> dict[str, str]:
        positions: Iterator[float] = iter(at)
        return self._fixed | {
            dial.key: dial.text(list(islice(positions, len(dial.starts))))
            for dial in self._dials
        }

    def _errors_of(self, changes: Changes) -> Any:
        simulated = self._simulate(changes, self._points)
        return np.array(_errors(self._points, simulated))

    def _errors_or_refusal(self, changes: Changes) -> Any:
        try:
            return self._errors_of(changes)
        except InputError:
            return np.full(self._count, _REFUSED)

    def _residuals(self, at: Any) -> Any:
        errors = self._errors_or_refusal(self._changes(at))
        return np.concatenate([errors, _PULL * (at - self._start)])

    def _loss(self, squares: Any) -> Any:
        """SciPy's cauchy for latencies, and its soft_l1 for the rest.

        Their curvature is left out, as it makes the solver overshoot.
        """
        root = np.sqrt(1 + squares)
        return np.where(
            self._latencies,
            [np.log1p(squares), 1 / (1 + squares), 0 * root],
            [2 * (root - 1), 1 / root, 0 * root],
        )

    def _cost(self, at: Any) -> float:
        scaled = self._residuals(at) / _TYPICAL_ERROR
        return float(np.sum(self._loss(scaled**2)[0]))

    def _slopes(self, at: Any, step: float) -> Any:
        here = self._residuals(at)
        slopes = _PULL * np.eye(len(here), len(at), -self._count)
        for i, unit in enumerate(np.eye(len(at))):
            for move in (step, -step):
                if 0 <= at[i] + move <= 1:
                    there = self._residuals(at + move * unit)
                    # A limit that is just out of reach changes the result in
                    # one direction only, so both are tried.
                    changed = (there != here)[: self._count].any()
                    if changed and there[0] != _REFUSED:
                        slopes[:, i] = (there - here) / move
                        break
        return slopes
