"""The amplification of each placement handle's data."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..support.sizes import size_text
from ..support.tables import Row

Tree = Mapping[str, Any]


def described(table: Tree, facts: Tree, stats: Tree) -> dict[str, Any]:
    """`table` has the model's cells, by column and handle."""
    # What is nobody's, such as parity, is shared out in the same proportions.
    charged = sum(table["programmed"].values())
    scale = stats["ftl"]["programmed_bytes"] / charged if charged else 0
    handles = []
    for row in sorted(table["programmed"], key=int):
        written = table["bytes_written"][row]
        programmed = table["programmed"][row] * scale
        handles.append(
            {
                "handle": int(row),
                "isolation": ("initial", "persistent")[
                    table["persistent"][row]
                ],
                "bytes_written": written,
                "bytes_programmed": round(programmed),
                "waf": programmed / written if written else None,
            }
        )
    return {
        "reclaim_groups": facts["reclaim_groups"],
        "reclaim_unit_bytes": facts["reclaim_unit_bytes"],
        "unknown_handles": stats["fdp"]["unknown_handles"],
        "handles": handles,
    }


def doubts(document: Tree) -> Iterator[str]:
    if fdp := document.get("fdp"):
        if unknown := fdp["unknown_handles"]:
            yield (
                f"{unknown:,} writes named a handle that the drive lacks, and "
                "took handle 0; raise fdp.handles"
            )
        return
    traces = document.get("traces") or [document.get("trace", {})]
    parts = document.get("workload", {}).get("parts", [])
    asked = any(trace.get("placed") for trace in traces) or any(
        part.get("fdp") == "true" for part in parts
    )
    # A user's own policy or FTL may take the handles as hints.
    hinted = any(one["kind"] == "extension" for one in document["extensions"])
    if asked and not hinted:
        yield (
            "the writes' placement handles change nothing, as the drive has "
            "none; set fdp.handles"
        )


def summary_rows(fdp: Tree) -> Iterator[Row]:
    for one in fdp["handles"]:
        if one["waf"] is not None:
            yield (
                f"Handle {one['handle']}",
                f"{size_text(one['bytes_written'])} written, amplification "
                f"{one['waf']:.3f}",
            )
