"""What became of a zoned drive's zones."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..support.sizes import size_text
from ..support.tables import Row

Tree = Mapping[str, Any]

# By NVMe's numbers.
STATES = {
    **{1: "empty", 2: "implicitly_open", 3: "explicitly_open", 4: "closed"},
    **{0xE: "full", 0xD: "read_only", 0xF: "offline"},
}
_COMMANDS = ("appends", "resets", "finishes", "opens", "closes")
_REMEDIES = {
    "off_pointer": "write each zone in order, from an empty start",
    "zone_full": "reset a zone first, or use --precondition empty",
    "zone_boundary": "keep each request within its zone's capacity",
    "too_many_active": "use fewer zones at once, or raise zns.max_active",
    "too_many_open": "open fewer zones, or raise zns.max_open",
    "unsuitable": "a zone is reset, not trimmed",
}


def shape(facts: Tree) -> dict[str, Any]:
    return {
        "count": facts["zones"],
        "size_bytes": facts["zone_bytes"],
        "capacity_bytes": facts["zone_capacity_bytes"],
        "conventional_bytes": facts["conventional_bytes"],
        "usable_bytes": facts["mapped_bytes"],
        "max_open": facts["max_open_zones"] or None,
        "max_active": facts["max_active_zones"] or None,
    }


def programmed_bytes(stats: Tree) -> float:
    """Of any drive. A zone's tail awaits the rest of its row, and counts."""
    tails = stats.get("zones", {}).get("unsent_bytes", 0)
    return float(stats["ftl"]["programmed_bytes"] + tails)


def described(table: Tree, facts: Tree, stats: Tree) -> dict[str, Any]:
    """`table` has the model's cells, by column and row."""
    runs = [
        {column: cells[row] for column, cells in table.items()}
        for row in sorted(table["first"], key=int)
    ]
    states = dict.fromkeys(STATES.values(), 0)
    for run in runs:
        run["state"] = STATES[run["state"]]
        states[run["state"]] += run["count"]
    return {
        **shape(facts),
        "states": states,
        "runs": runs,
        **{name: stats[name] for name in (*_COMMANDS, "closed_for_room")},
        "errors": dict(stats["errors"]),
    }


def doubts(zones: Tree) -> Iterator[str]:
    for name, count in zones["errors"].items():
        if count:
            remedy = f"; {_REMEDIES[name]}" if name in _REMEDIES else ""
            yield f"the zones answered {count:,} requests with {name}{remedy}"
    if lost := zones["states"]["read_only"] + zones["states"]["offline"]:
        yield f"{lost:,} zones are read-only or offline, as blocks have failed"


def summary_rows(zones: Tree) -> Iterator[Row]:
    def listed(counts: Tree) -> str:
        return ", ".join(
            f"{count:,} {name.replace('_', ' ')}"
            for name, count in counts.items()
            if count
        )

    size = size_text(zones["capacity_bytes"])
    yield "Zones", f"{zones['count']:,} of {size}: {listed(zones['states'])}"
    if commands := listed({name: zones[name] for name in _COMMANDS}):
        yield "Zone commands", commands
