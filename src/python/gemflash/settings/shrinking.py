"""Makes a drive smaller by its blocks, and keeps its effective spare."""

import math
import re

from ..support.errors import InputError
from .config import Settings, typed

# With fewer groups at work than this, collection has no steady state to show.
_LEAST_GROUPS = 4
# With fewer than this, hot data dies in groups that are still being filled.
_GROUPS_FOR_SKEW = 100
# With fewer than this, even mild skew does.
_FEW_GROUPS = 16
# As in ftl/parts/capacity.cc: the free groups that pacing keeps beyond the
# reserve, and the share of dead data that it leaves in any case.
_PACING_MARK = 2.5
_LEAST_DEAD = 0.02
# With the usual reserve of one, the groups that a paced drive keeps free.
PACED_GROUPS = 1 + _PACING_MARK
# Counts of each plane's blocks that are shares of the drive.
_SCALED = ("ftl.slc_blocks", "nand.bad_blocks", "ftl.gc_idle_blocks")


def _number(settings: Settings, key: str) -> float:
    text = str(typed(key, settings[key]))
    return float(text.removesuffix("%")) / (100 if "%" in text else 1)


def _unused_groups(
    settings: Settings, usable: float, data: float, *, firmware: bool
) -> float:
    """Of each domain's groups, those that take no part in collection."""
    if settings["ftl.mapping"] == "zoned" and not firmware:
        return 0
    can_fail = any(
        _number(settings, f"nand.{kind}_fail_rate")
        for kind in ("program", "erase")
    )
    reserve = max(_number(settings, "ftl.gc_free_blocks"), 1 + can_fail)
    if firmware:
        return reserve
    more = _further_streams(settings)
    if settings["ftl.pacing"] == "none":
        return reserve + 1 + more / 2
    affordable = usable - (1 + _LEAST_DEAD) * data
    wanted = reserve + _PACING_MARK + more
    return max(reserve + 1 + more / 2, min(affordable, wanted))


def _further_streams(settings: Settings) -> float:
    """The groups that are kept open, beyond the usual two.

    The model cannot be asked, as gem5's Python lacks it.
    """
    if settings["ftl.separation"] == "hot-cold":
        return 2
    handles = _number(settings, "fdp.handles")
    apart = len(re.findall(r"\d+", settings["fdp.persistent"]))
    return handles + apart + (apart < handles) - 2 if handles else 0


def shrink(
    settings: Settings, factor: object, *, firmware: bool = False
) -> float:
    """Changes checked settings to about 1/`factor` of the capacity.

    The dies and the size of a block stay, so rates and stalls do too. Returns
    the groups of a domain that are left at work, for `doubts`. Real `firmware`
    has no SLC cache, and keeps only the reserve free.
    """
    if not isinstance(factor, int | float) or not 1 <= factor < math.inf:
        raise InputError(
            f"shrink: cannot use {factor!r}; give a number of 1 or more"
        )
    if factor == 1:
        return math.inf
    blocks = _number(settings, "geometry.blocks")
    data = blocks / (1 + _number(settings, "ftl.over_provisioning"))
    scaled = {key: _number(settings, key) for key in _SCALED}
    if firmware:
        scaled["ftl.slc_blocks"] = 0
    usable = blocks - scaled["ftl.slc_blocks"] - scaled["nand.bad_blocks"]
    unused = _unused_groups(settings, usable, data, firmware=firmware)
    working = usable - unused
    if working / factor < _LEAST_GROUPS:
        raise InputError(
            f"shrink: {factor:g} would leave under {_LEAST_GROUPS} blocks of "
            f"a plane at work; use at most "
            f"{max(1, int(working / _LEAST_GROUPS))}"
        )

    for key, count in scaled.items():
        scaled[key] = max(round(count / factor), count > 0)
        settings.put(key, int(scaled[key]), "shrink")
    usable = round(working / factor + unused)
    working, data = usable - unused, data * (usable - unused) / working
    blocks = usable + scaled["ftl.slc_blocks"] + scaled["nand.bad_blocks"]
    settings.put("geometry.blocks", int(blocks), "shrink")
    settings.put("ftl.over_provisioning", f"{blocks / data - 1:.6f}", "shrink")
    if settings["ftl.mapping"] == "demand":
        _shrink_map_cache(settings, factor)
    return working


def doubts(groups: float, *, skewed: bool = False) -> list[str]:
    """A warning, if shrinking has left too few groups for such writes."""
    if groups >= (_GROUPS_FOR_SKEW if skewed else _FEW_GROUPS):
        return []
    return [
        f"shrinking left {groups:.0f} blocks of a plane at work, so strongly "
        "skewed writes amplify less than at full size; shrink by less"
    ]


def _shrink_map_cache(settings: Settings, factor: float) -> None:
    """The cache keeps its share of the map, down to one page."""
    cache, page = (
        _bytes(settings[key])
        for key in ("ftl.map_cache", "geometry.page_size")
    )
    size = max(int(cache / factor), min(cache, page))
    settings.put("ftl.map_cache", size, "shrink")


def _bytes(text: str) -> int:
    """Reads a size with no help from the model, which gem5's Python lacks."""
    digits = text.rstrip("KMGTiB ")
    prefix = text[len(digits) :].strip()[:1]
    return int(float(digits) * 1024 ** ("KMGT".find(prefix or "B") + 1))
