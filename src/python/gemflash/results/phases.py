"""Cuts a run's history where its rate changes, as at a write cliff."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

Table = Mapping[str, Sequence[Any]]

# Two phases differ in rate by at least this factor.
_LEAST_RATIO = 1.5
# A cut must explain this share of the rate's variance, so that a run which
# swings back and forth is one phase.
_LEAST_EXPLAINED = 0.6
# An interval with fewer requests than this shows mostly chance.
_LEAST_REQUESTS = 30
_LEAST_INTERVALS = 2
_MOST_DEPTH = 2


def add_to_bottleneck(document: dict[str, Any]) -> None:
    """Lists the phases, and tells them apart in the sentence."""
    history, bottleneck = (
        document["series"].get("history"),
        document["bottleneck"],
    )
    bottleneck["phases"] = []
    if not history or "longest_stage" not in history:
        return
    count = len(history["iops"])
    if document["requests"]["completed"] < _LEAST_REQUESTS * count:
        return
    edges = [0, *_cuts(history["iops"], 0, count, _MOST_DEPTH), count]
    if len(edges) == 2:
        return
    bottleneck["phases"] = [_phase(history, *span) for span in pairwise(edges)]
    whole = bottleneck["sentence"]
    bottleneck["sentence"] = (
        f"The run has {len(edges) - 1} phases: "
        + "; then ".join(map(_in_words, bottleneck["phases"]))
        + f". Over all of it, {whole[0].lower()}{whole[1:]}"
    )


def _cuts(
    rates: Sequence[float], first: int, end: int, depth: int
) -> list[int]:
    """Binary segmentation by least squares."""
    own = rates[first:end]
    count = len(own)
    places = range(_LEAST_INTERVALS, count - _LEAST_INTERVALS + 1)
    if not depth or not places:
        return []
    sums = [0, *accumulate(own)]
    mean = sums[-1] / count

    def means(at: int) -> tuple[float, float]:
        return sums[at] / at, (sums[-1] - sums[at]) / (count - at)

    def explained(at: int) -> float:
        before, after = means(at)
        return at * (before - mean) ** 2 + (count - at) * (after - mean) ** 2

    at = max(places, key=explained)
    variance = sum((rate - mean) ** 2 for rate in own)
    if max(means(at)) <= _LEAST_RATIO * min(means(at)) or (
        explained(at) < _LEAST_EXPLAINED * variance
    ):
        return []
    return [
        *_cuts(rates, first, first + at, depth - 1),
        first + at,
        *_cuts(rates, first + at, end, depth - 1),
    ]


def _phase(history: Table, first: int, end: int) -> dict[str, Any]:
    edges = [0, *history["end_s"]][first : end + 1]
    requests = sum(
        rate * (stop - start)
        for rate, (start, stop) in zip(
            history["iops"][first:end], pairwise(edges), strict=True
        )
    )
    written = sum(history["bytes_written"][first:end])
    programmed = sum(history["bytes_programmed"][first:end])
    stages = Counter(filter(None, history["longest_stage"][first:end]))
    return {
        "start_s": edges[0],
        "end_s": edges[-1],
        "iops": requests / (edges[-1] - edges[0]),
        "waf": programmed / written if written else None,
        "longest_stage": stages.most_common(1)[0][0] if stages else None,
    }


def _in_words(phase: Mapping[str, Any]) -> str:
    text = f"{phase['iops']:,.0f} IOPS until {phase['end_s']:.3g} s"
    if phase["waf"]:
        text += f", at an amplification of {phase['waf']:.1f}"
    if stage := phase["longest_stage"]:
        text += f", with {stage.replace('_', ' ')} as the longest stage"
    return text
