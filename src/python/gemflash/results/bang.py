"""The equations of Bang et al., on design parameters of NAND flash (2013)."""

from collections.abc import Mapping
from typing import Any

from ..support.sizes import PS_PER_S

Facts = Mapping[str, Any]


def block_cost(facts: Facts) -> float:
    """Equation 2: a block's area, in the paper's unit of KiB of page."""
    # The paper's cell constant is 2 for SLC and 4 for MLC.
    tau = 2 * facts["bits_per_cell"]
    return float(
        facts["page_bytes"]
        / 1024
        * (
            facts["pages"] / tau
            + facts["block_overhead"]
            + facts["page_overhead"] / facts["blocks"]
        )
    )


def area_cost(facts: Facts) -> float:
    """The area of all the drive's blocks."""
    blocks: int = facts["dies"] * facts["planes"] * facts["blocks"]
    return blocks * block_cost(facts)


def collection_seconds(facts: Facts, valid_pages: float) -> float:
    """Equation 13: the time to move a victim's valid pages and erase it."""
    move = facts["t_read_ps"] + _program_ps(facts)
    return float(facts["t_erase_ps"] + valid_pages * move) / PS_PER_S


def energy(
    facts: Facts,
    *,
    reads: float,
    programs: float,
    collections: float,
    valid_pages: float,
    idle_seconds: float,
) -> dict[str, float]:
    """Equations 3 to 12, in joules."""

    def above_standby(current: str, picoseconds: float) -> float:
        amperes = facts[current] - facts["i_idle"]
        return float(facts["vcc"] * amperes * picoseconds / PS_PER_S)

    transfer_seconds = facts["page_bytes"] / facts["channel_bytes_per_s"]
    transfer = facts["vcc"] * facts["i_bus"] * transfer_seconds
    read = above_standby("i_read", facts["t_read_ps"])
    program = above_standby("i_prog", _program_ps(facts))
    erase = above_standby("i_erase", facts["t_erase_ps"])
    parts = {
        "read": reads * (read + transfer),
        "program": programs * (program + transfer),
        "collection": collections * ((read + program) * valid_pages + erase),
        "idle": facts["vcc"] * facts["i_idle"] * idle_seconds,
    }
    return {**parts, "total": sum(parts.values())}


def outputs(
    facts: Facts, stats: Mapping[str, Any], idle_seconds: float
) -> dict[str, Any]:
    """For a run. The paper's pages are the drive's mapping units."""
    ftl = stats["ftl"]
    units_per_page = facts["page_bytes"] / facts["unit_bytes"]
    blocks = ftl["collections"] * facts["planes"]
    valid_pages = ftl["victim_units"] / units_per_page / (blocks or 1)
    seconds = collection_seconds(facts, valid_pages)
    written = ftl["host_units"]
    modified = stats["buffer"]["read_modify_units"]
    return {
        "block_cost": block_cost(facts),
        "area_cost": area_cost(facts),
        "energy_j": energy(
            facts,
            reads=ftl["host_page_reads"],
            programs=ftl["programmed_bytes"] / facts["page_bytes"]
            - ftl["moved_units"] / units_per_page,
            collections=blocks,
            valid_pages=valid_pages,
            idle_seconds=idle_seconds,
        ),
        "valid_pages_per_victim": valid_pages if blocks else None,
        "collection_cost_us": seconds * 1e6 if blocks else None,
        # Equations 14, 15 and 16.
        "erase_ratio": facts["t_erase_ps"] / PS_PER_S / seconds
        if blocks
        else None,
        "update_ratio": ftl["updated_units"] / written if written else None,
        "read_modify_ratio": modified / written if written else None,
    }


def _program_ps(facts: Facts) -> float:
    return float(facts["t_prog_ps"] / facts["word_line_pages"])
