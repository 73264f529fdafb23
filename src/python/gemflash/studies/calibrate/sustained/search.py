"""A search for figures as noisy as the tails of reads beside writes."""

from typing import Any

import numpy as np
from scipy.optimize import least_squares

from ..search import Search

# The moves that are tried, as multiples of the step that gave the slopes.
_REACHES = (0.5, 1.25, 2.5)
# Beyond this weighted error, a figure pulls no harder.
_TYPICAL_ERROR = 0.02


def losses_of(errors: np.ndarray) -> np.ndarray:
    """Large errors count by their size, so that one odd point pulls little."""
    return np.asarray(np.hypot(errors, _TYPICAL_ERROR))


class NoisySearch(Search):
    """Takes slopes from both sides, and moves as a linear model advises.

    Every figure keeps its pull however far off it is. Discounting large errors
    would let the fit match the means and give up on all the tails.
    """

    def advance(self, step: float) -> None:
        at, here = self._at, self._residuals(self._at)
        tried, slopes = [at], []
        for unit in np.eye(len(at)):
            low, high = (np.clip(at + s * unit, 0, 1) for s in (-step, step))
            rise = self._residuals(high) - self._residuals(low)
            slopes.append(rise / np.sum(high - low))
            tried += [low, high]
        for reach in _REACHES:
            move = least_squares(
                lambda move: here + move @ np.array(slopes),
                np.zeros(len(at)),
                bounds=(-reach * step, reach * step),
                loss="soft_l1",
                f_scale=_TYPICAL_ERROR,
            ).x
            tried.append(np.clip(at + move, 0, 1))
        self._at = min(tried, key=self._cost)

    def _cost(self, at: Any) -> float:
        return float(losses_of(self._residuals(at)).sum())
