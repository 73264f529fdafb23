"""HTML in which all text is escaped, unless it is already `Html`."""

import html
from collections.abc import Iterable, Sequence


class Html(str):
    """Markup that these functions made."""


def printable(text: str) -> str:
    """Spells out controls, bidirectional marks and undecodable bytes."""
    return "".join(
        letter
        if letter.isprintable() or letter == "\n"
        else ascii(letter)[1:-1]
        for letter in text
    )


def joined(parts: Iterable[str]) -> Html:
    return Html(
        "".join(
            part if isinstance(part, Html) else html.escape(printable(part))
            for part in parts
        )
    )


def tag(name: str, /, *parts: str, **attributes: str) -> Html:
    """Attributes lose a last underscore, so `class_` can be written."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{joined([value])}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{listed}>{joined(parts)}</{name}>")


def swatch(colour: str, name: str) -> Html:
    return joined(
        [tag("i", class_="swatch", style=f"background:{colour}"), name]
    )


def table(
    head: Sequence[str], rows: Iterable[Sequence[str]], *, words: int = 1
) -> Html:
    """The first `words` columns hold text, and the others figures."""

    def line(cell: str, cells: Sequence[str]) -> Html:
        return tag(
            "tr",
            *(
                tag(cell, one) if at < words else tag(cell, one, class_="n")
                for at, one in enumerate(cells)
            ),
        )

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag(
        "div",
        tag("table", tag("thead", line("th", head)), body),
        class_="table",
    )


def note(*parts: str) -> Html:
    return tag("p", *parts, class_="note")


def folded(title: str, *parts: str) -> Html:
    return tag("details", tag("summary", title), *parts)


def figure_text(value: float | None) -> str:
    """Three significant digits, or a whole number from 100 up."""
    if value is None:
        return "\N{EN DASH}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
