"""Starting states that are slow to reach, and so are kept in the cache."""

import math
import os
from collections.abc import Callable
from pathlib import Path

from .settings.config import Settings
from .support.native import core

# A drive with fewer mapping units reaches its steady state in a second or two,
# so its image is not worth caching.
_LEAST_UNITS = {"steady": 1 << 23}
# The same for real firmware, through which a fill too must pass.
_LEAST_FIRMWARE_UNITS = {"fill": 1 << 21, "steady": 1 << 18}
_SHAPING = (
    *("geometry.", "ftl.", "fdp.", "wear.pe_cycles"),
    *("zns.zone_", "zns.conventional"),
    *("nand.cell", "nand.one_shot", "nand.bad_blocks", "tenants.dies"),
)
# Beyond the shape of the flash, firmware builds its tables from these.
_SHAPING_FIRMWARE = (
    *("buffer.size", "buffer.policy", "buffer.timeout", "channel.multi_plane"),
    *("core.sram", "firmware.cores", "firmware.flash_queue"),
    *("firmware.parameters", "dram.size", "dram.type"),
)


def worth_keeping(precondition: str, units: int, *, firmware: bool) -> bool:
    least = _LEAST_FIRMWARE_UNITS if firmware else _LEAST_UNITS
    return units >= least.get(precondition, math.inf)


def shaping_settings(settings: Settings, *, firmware: bool) -> list[str]:
    """As KEY=VALUE, those on which a starting state depends."""
    keys = (
        *_SHAPING,
        *(_SHAPING_FIRMWARE if firmware else ()),
        *(setting.key for setting in settings.added),
    )
    return [
        f"{key}={value}"
        for key, value in settings.items()
        if key.startswith(keys) and key != "ftl.credit.period"
    ]


def is_whole(image: str) -> bool:
    return bool(core.is_whole_image(os.fsencode(image)))


def kept_image(
    precondition: str,
    shaping: list[str],
    save: Callable[[Path], None],
    usable: Callable[[str], bool],
) -> str:
    """The cached image. `save` makes it, unless a `usable` one is there."""
    from .support.cache import cached, fingerprint

    folder = cached(
        precondition,
        fingerprint([Path(core.__file__), *shaping]),
        lambda _, output: save(output / "image"),
        lambda kept: usable(str(kept / "image")),
    )
    return str(folder / "image")
