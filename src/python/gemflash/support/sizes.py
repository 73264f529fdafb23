"""Units of size and time, and sizes as people read them."""

PS_PER_S = 1e12
MB = 1e6


def size_text(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB", "TiB"):
        if size < 1024 or unit == "TiB":
            break
        size /= 1024
    return f"{size:.4g} {unit}"
