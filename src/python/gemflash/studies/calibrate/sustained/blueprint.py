"""The shape of a drive that could have given a folder's measurements.

Nobody outside its maker knows a drive's dies, so these are assumptions of the
right scale: enough of today's dies for its rate of writes.
"""

import math
from collections.abc import Mapping

from ....settings.shrinking import PACED_GROUPS

# Skewed writes need a hundred groups or so, even at --shrink 16.
GROUPS = 2048
_PLANES = 4
_WORD_LINE_BYTES = 3 * 16384
_USUAL_PROGRAM_SECONDS = 2e-3
_USUAL_ERASE_SECONDS = 5e-3
# A small drive gets blocks far smaller than real ones. Their erase is cut to
# this share of the time that it takes to program them.
_MOST_ERASE_SHARE = 0.03
# PCIe 4.0 x4 carries no more of a single stream of writes, in bytes a second.
_MOST_ON_GEN4 = 5.5e9


def shape_for(capacity: int, write_rate: float) -> dict[str, object]:
    """`write_rate` is that of sequential writes, in bytes a second."""
    row = _PLANES * _WORD_LINE_BYTES
    wanted = write_rate * _USUAL_PROGRAM_SECONDS / row
    dies = 2 ** max(2, round(math.log2(wanted)))
    channels = min(dies, 16 if write_rate > _MOST_ON_GEN4 else 8)
    word_lines = max(8, round(1.25 * capacity / (GROUPS * dies * row)))
    program = 0.8 * (dies - 1) * row / write_rate
    erase = min(_USUAL_ERASE_SECONDS, _MOST_ERASE_SHARE * word_lines * program)
    return {
        "geometry.channels": channels,
        "geometry.ways": dies // channels,
        "geometry.planes": _PLANES,
        "geometry.pages": 3 * min(word_lines, 10_000),
        "nand.t_prog": f"{min(program * 1e6, 10_000):.0f}us",
        "nand.t_erase": f"{erase * 1e6:.0f}us",
        "nand.t_suspend": "30us",
        "nand.t_pulse": "200us",
        "nand.t_verify": "200us",
        "channel.rate": "1200MT/s",
        "channel.reads_first": True,
        "ftl.parity": 1,
        "buffer.size": f"{2 * dies}MiB",
        "host.link": "pcie5x4" if write_rate > _MOST_ON_GEN4 else "pcie4x4",
        # A controller that is ample for its flash, which is the limit.
        "firmware.cores": channels,
        "interconnect.width": f"{8 * channels}B",
        "dma.engines": 4 * channels,
        "dram.buffers": max(1, channels // 4),
    }


def room_for(
    capacity: int, spare: float, facts: Mapping[str, float]
) -> dict[str, object]:
    """The blocks that give `capacity` at an effective `spare`."""
    domains = facts["dies"] // facts["stripe_dies"]
    each_block = facts["group_bytes"] * domains
    idle = facts["blocks"] - facts["working_bytes"] / each_block
    blocks = round(
        capacity * (1 + spare) / each_block + max(idle, PACED_GROUPS)
    )
    # Rounded down, so that the whole span fits.
    nominal = math.floor((blocks * each_block / capacity - 1) * 1e7) / 1e7
    return {"geometry.blocks": blocks, "ftl.over_provisioning": nominal}
