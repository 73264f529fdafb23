"""Text in aligned columns, for the terminal."""

from collections.abc import Iterable, Sequence

Row = tuple[str, str]


def table(rows: list[Row]) -> str:
    """Labels, each with its text beside it.

    This is a result's summary, which gem5's interpreter prints too and every
    run ends with. So it does without tabulate, which is slow to import.
    """
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:<{width}}  {text}" for label, text in rows)


def columns(rows: Iterable[Sequence[str]], align: Sequence[str] = ()) -> str:
    """`align` has "left" or "right" for each column; the default is left."""
    from tabulate import tabulate

    return tabulate(
        list(rows),
        tablefmt="plain",
        colalign=align or None,
        # A cell may be a user's text: "007" and "1e3" stay as they are.
        disable_numparse=True,
        preserve_whitespace=True,
    )
