"""A paper's claim beside our figure."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    claim: str
    paper: float | str
    ours: float | str
    tolerance: str | None
    """None for a figure that is only reported."""
    holds: bool
    note: str = ""
    """How it was measured or, for a miss, the cause."""


def within(
    claim: str, paper: float, ours: float, margin: float, note: str = ""
) -> Claim:
    holds = abs(ours - paper) <= margin
    return Claim(claim, paper, ours, f"+/- {margin:.3g}", holds, note)


def reported(
    claim: str, paper: float | str, ours: float | str, note: str = ""
) -> Claim:
    return Claim(claim, paper, ours, None, True, note)
