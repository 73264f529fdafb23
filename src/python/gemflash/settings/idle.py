"""Warns of settings that do nothing in this drive, host or start."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .config import Settings


class Mode(NamedTuple):
    over_nvme: bool
    # The run begins by ageing the drive.
    ages: bool
    # A Python function chooses the victims.
    own_policy: bool
    # Real firmware replaces the built-in controller and FTL.
    firmware: bool = False
    # The policy of memory-side flash, if the drive is such.
    memory_eviction: str = ""


class Rule(NamedTuple):
    """The settings that match `keys` act only if `other` matches `values`."""

    keys: str
    other: str
    values: str


_WITHOUT_CACHE = ("page", "waf", "block", "hybrid", "zoned")
_SET = r"(?!none$|0$|$).*"
RULES = (
    Rule(
        r"ftl\.(map_cach(e|ing)|host_memory)",
        "ftl.mapping",
        "(?!page$|waf$).*",
    ),
    Rule(r"ftl\.waf(_model)?", "ftl.mapping", "(?!page$|demand$).*"),
    Rule(r"ftl\.hybrid\..*", "ftl.mapping", "hybrid"),
    Rule(r"zns\..*", "ftl.mapping", "zoned"),
    Rule(r"fdp\.(groups|persistent)", "fdp.handles", _SET),
    Rule(r"ftl\.hot_cold\..*", "ftl.separation", "hot-cold"),
    Rule(r"ftl\.credit\..*", "ftl.pacing", "credit"),
    Rule(r"controller\.fair\..*", "controller.scheduler", "fair"),
    Rule(r"buffer\.hold_eviction", "buffer.hold", r"(?!0*\.?0*$).*"),
    Rule(r"retry\.policy", "retry.levels", _SET),
    Rule(r"ftl\.waf_model", "ftl.waf", r"0\.?0*"),
    Rule(r"ftl\.d_choice\.d", "ftl.gc", "d-choice"),
    Rule(r"ftl\.wear_spread", "ftl.wear_leveling", "static"),
    Rule(r"failure\.time", "failure.dies", ".+"),
    Rule(
        r"nand\.t_(read|prog)_slc|errors\.slc_factor", "ftl.slc_blocks", _SET
    ),
    Rule(
        r"nand\.t_(suspend|resume|pulse|verify)"
        r"|channel\.(max_suspends|reads_per_suspend)",
        *("nand.suspend", _SET),
    ),
    Rule(r"channel\.read_first\.lead", "channel.scheduler", "read-first"),
    Rule(r"buffer\.hold", "buffer.size", _SET),
    Rule(r"firmware\.(clock|\w+_cycles)", "firmware.cores", _SET),
    Rule(r"interconnect\.(?!type).*", "interconnect.type", _SET),
    Rule(r"dram\.(?!type).*", "dram.type", _SET),
    Rule(r"ecc\.(decoders|clock|width)", "ecc.type", _SET),
    Rule(r"ecc\.error_cycles", "ecc.type", "bch"),
    Rule(r"ecc\.(code_rate|iterations|soft_\w+)", "ecc.type", "ldpc"),
    Rule(r"errors\.rate", "errors.model", "fixed"),
    Rule(r"errors\.formula", "errors.model", "formula"),
    Rule(r"errors\.table_\w+", "errors.model", "table"),
    Rule(r"retry\..*|reclaim\.retries", "errors.model", _SET),
    Rule(r"host\.(max_payload|prp_fetch)", "host.link", "pcie.*"),
    Rule(r"host\.efficiency", "host.link", "(?!ideal$).*"),
)
_BY_MODE: dict[str, tuple[Callable[[Mode], bool], str]] = {
    r"nvme\..*": (
        lambda mode: mode.over_nvme,
        "this host has no NVMe controller; gemflash linux has",
    ),
    r"ftl\.steady_passes": (
        lambda mode: mode.ages,
        "the start is neither steady nor workload",
    ),
    r"ftl\.gc|ftl\.d_choice\.d": (
        lambda mode: not mode.own_policy,
        "victim_policy chooses the victims",
    ),
    r"core\..*|geometry\.spare_size"
    r"|firmware\.(timeout|flash_queue|parameters)": (
        lambda mode: mode.firmware,
        "no real firmware runs; give --firmware",
    ),
}
# The settings of the models that real firmware replaces.
_REPLACED_BY_FIRMWARE = (
    r"ftl\.(?!(mapping_unit|over_provisioning|gc_free_blocks"
    r"|gc_threshold|steady_passes)$).*"
    r"|buffer\.(?!(size|policy|timeout)$).*|reclaim\..*"
    r"|(tenants|eviction|zns|fdp)\..*"
    r"|firmware\.(\w+_cycles|\w+_latency|write_interval|trim_time)"
    r"|nand\.t_(read|prog)_slc|errors\.slc_factor"
)


def warnings(settings: Settings, mode: Mode) -> Iterator[str]:
    """Only of those that the user has set: a preset's may well lie idle."""
    reasons = [
        (rule.keys, f"{rule.other} is {settings[rule.other] or 'empty'}")
        for rule in RULES
        if not re.fullmatch(rule.values, settings[rule.other])
    ] + [
        (keys, why) for keys, (acts, why) in _BY_MODE.items() if not acts(mode)
    ]
    reasons += _idle_eviction(settings)
    changed = list(filter(settings.set_by_user, settings))
    # The memory follows these whatever the drive has, even real firmware.
    if mode.memory_eviction == "cflru":
        changed = [key for key in changed if ".cflru." not in key]
    if mode.firmware:
        reasons.insert(0, (_REPLACED_BY_FIRMWARE, "real firmware runs"))
        # It has a core even where the cost model has none.
        changed = [key for key in changed if key != "firmware.clock"]
    for keys, reason in reasons:
        if unused := [key for key in changed if re.fullmatch(keys, key)]:
            changed = [key for key in changed if key not in unused]
            verb = "change" if unused[1:] else "changes"
            yield f"{', '.join(unused)} {verb} nothing, as {reason}"


def _idle_eviction(settings: Settings) -> Iterator[tuple[str, str]]:
    """Several caches follow these settings, and any one of them will do."""

    def is_on(key: str) -> bool:
        return not re.fullmatch(r"0*\.?0*\D*", settings[key])

    own = settings["buffer.hold_eviction"]
    holds = is_on("buffer.hold") and is_on("buffer.size")
    reads = is_on("buffer.read_cache") or is_on("buffer.read_ahead")
    # An extension's FTL may have a cache of its own.
    maps = settings["ftl.mapping"] not in _WITHOUT_CACHE
    if not (reads or maps or (holds and not own)):
        yield (
            r"buffer\.eviction|eviction\..*",
            "there is no buffer.read_cache, buffer.hold or cached map",
        )
    if settings["buffer.eviction"] != "cflru":
        yield r"eviction\.cflru\..*", "buffer.eviction is not cflru"
    elif not maps:
        yield (
            r"eviction\.cflru\..*",
            "only a cached map has both clean and dirty items",
        )


def passed_over(settings: Settings, keys: list[str]) -> Iterator[str]:
    """A warning, if any of those that the FTL does not follow has been set."""
    if changed := [
        key
        for key in keys
        if key in settings.declared and settings.differs_from_default(key)
    ]:
        mapping = settings["ftl.mapping"]
        yield f"ftl.mapping {mapping} does not follow {', '.join(changed)}"


def unused_cores(
    settings: Settings, used: float, cores: float
) -> Iterator[str]:
    if used < cores and settings.set_by_user("firmware.cores"):
        yield f"the firmware uses only {used:.0f} of the {cores:.0f} cores"
