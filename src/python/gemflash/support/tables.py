"""Text in aligned columns, for the terminal."""

Row = tuple[str, str]


def table(rows: list[Row]) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:<{width}}  {text}" for label, text in rows)
