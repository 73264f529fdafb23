"""Sentences that several sections need."""

from collections.abc import Callable, Sequence

from .markup import Html, note, swatch, tag
from .run import Run


def finding(run: Run, sentence: str, *, named: bool) -> Html:
    name = tag("b", swatch(run.colour, run.name)) if named else ""
    return tag("p", name, sentence, class_="finding")


def findings(
    runs: Sequence[Run], say: Callable[[Run], str], *, named: bool
) -> list[Html]:
    """A sentence on each run, or one on all if they agree."""
    sentences = list(map(say, runs))
    if len(runs) > 1 and len(set(sentences)) == 1:
        return [tag("p", tag("b", "Each run"), sentences[0], class_="finding")]
    return [
        finding(run, sentence, named=named)
        for run, sentence in zip(runs, sentences, strict=True)
    ]


def lacking(runs: Sequence[Run], having: Sequence[Run], what: str) -> Html:
    """A note that names the runs, other than `having`, that lack `what`.

    A stats.txt, or a result of an earlier version, has fewer figures.
    """
    names = [run.name for run in runs if not any(run is h for h in having)]
    if not names:
        return Html()
    return note(f"Not recorded for {', '.join(names)}: {what}.")
