"""A drive's capacity, spare and ceilings, from the model's plain facts."""

from collections.abc import Mapping
from typing import Any

from ..support.sizes import MB, PS_PER_S
from . import zones


def describe(facts: Mapping[str, Any]) -> dict[str, Any]:
    working, mapped = facts["working_bytes"], facts["mapped_bytes"]
    page_on_each_die = facts["dies"] * facts["page_bytes"] * PS_PER_S / MB
    pages_per_program = facts["planes_per_command"] * facts["word_line_pages"]
    return {
        "capacity_bytes": facts["capacity_bytes"],
        **({"zones": zones.shape(facts)} if "zones" in facts else {}),
        "physical_bytes": facts["physical_bytes"],
        "program_unit_bytes": facts["program_unit_bytes"],
        "dram_bytes": facts["dram_bytes"],
        "rated_cycles": facts["rated_cycles"],
        "units_per_group": facts["group_bytes"] // facts["unit_bytes"],
        # These count only the flash that takes part in collection. The closed
        # forms for write amplification need them, not the nominal figure.
        "effective_over_provisioning": (working - mapped) / mapped,
        "effective_spare_factor": (working - mapped) / working,
        "ceilings_mb_per_s": {
            "die_read": page_on_each_die
            * facts["planes_reading"]
            / facts["t_read_ps"],
            "die_program": page_on_each_die
            * pages_per_program
            * (1 - facts.get("parity", 0) / facts.get("stripe_dies", 1))
            / facts["t_prog_ps"],
            "channel": facts["channels"] * facts["channel_bytes_per_s"] / MB,
            "link": facts["link_bytes_per_s"] / MB or None,
        },
    }
