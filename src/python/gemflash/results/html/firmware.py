"""The section on real firmware: what ran, and where its cycles went."""

from collections.abc import Iterator, Sequence

from .markup import Html, figure_text, note, table
from .run import Run

_COLUMNS = ("cycles", "instructions", "calls", "misses")


def names(run: Run, kind: str = "firmware") -> list[str]:
    extensions = run.items("extensions") if run.has("extensions") else []
    return [
        f"{run.text(f'{one}.name')} {run.text(f'{one}.hash')}".strip()
        for one in extensions
        if run.text(f"{one}.kind") == kind
    ]


def profile(runs: Sequence[Run]) -> Iterator[Html]:
    for run in runs:
        if not run.has("stats.firmware.instructions"):
            continue
        instructions = run.number("stats.firmware.instructions")
        cycles = run.number("stats.firmware.cycles")
        yield note(
            f"{run.name}: " if runs[1:] else "",
            f"{', '.join(names(run)) or 'The firmware'} ran "
            f"{figure_text(instructions)} instructions in "
            f"{figure_text(cycles)} cycles.",
            "" if run.has("profile") else " --profile gives them by function.",
        )
        if run.has("profile"):
            yield table(
                ["Function", "Share", *map(str.title, _COLUMNS)],
                (_row(run, row, cycles) for row in run.items("profile")),
            )


def _row(run: Run, row: str, cycles: float) -> list[str]:
    return [
        run.text(f"{row}.function"),
        f"{run.number(f'{row}.cycles') / (cycles or 1):.1%}",
        *(f"{run.number(f'{row}.{column}'):,.0f}" for column in _COLUMNS),
    ]
