"""The `request_length` of a result or a trace: its mean and its mode."""

from collections.abc import Mapping


def length_statistics(counts: Mapping[int, int]) -> dict[str, float] | None:
    """Summarises counts by length in bytes; None if there are none."""
    total = sum(counts.values())
    if not total:
        return None
    mode = min(counts, key=lambda length: (-counts[length], length))
    return {
        "mean_bytes": sum(size * n for size, n in counts.items()) / total,
        "mode_bytes": mode,
        "mode_share": counts[mode] / total,
    }
