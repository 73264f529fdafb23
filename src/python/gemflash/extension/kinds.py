"""What an extension can bring, and how a drive asks for it."""

from typing import NamedTuple


class Kind(NamedTuple):
    keys: tuple[str, ...]
    """The settings that name one, the usual one first."""
    example: str
    """The file under src/gemflash that `gemflash new` starts from."""
    header: str


KINDS = {
    "victim": Kind(
        ("ftl.gc",), "ftl/policies/d_choice.cc", "ftl/victim_policy.hh"
    ),
    "allocation": Kind(
        ("ftl.allocation",),
        "ftl/policies/least_busy.cc",
        "ftl/allocation_policy.hh",
    ),
    "separation": Kind(
        ("ftl.separation",),
        "ftl/policies/hot_cold.cc",
        "ftl/separation_policy.hh",
    ),
    "pacing": Kind(
        ("ftl.pacing",), "ftl/policies/credit.cc", "ftl/pacing_policy.hh"
    ),
    "eviction": Kind(
        ("buffer.eviction", "buffer.hold_eviction", "memory.eviction"),
        "cache/policies/clock.cc",
        "cache/eviction_policy.hh",
    ),
    "scheduler": Kind(
        ("controller.scheduler",),
        "controller/policies/fair_scheduler.cc",
        "controller/tenant_scheduler.hh",
    ),
    "retry": Kind(
        ("retry.policy",),
        "controller/policies/history_retry.cc",
        "controller/retry_policy.hh",
    ),
    "channel": Kind(
        ("channel.scheduler",),
        "channel/policies/read_first.cc",
        "channel/scheduling_policy.hh",
    ),
    "ftl": Kind(
        ("ftl.mapping",),
        "ftl/hybrid/hybrid_ftl.cc",
        "ftl/parts/block_mapped_ftl.hh",
    ),
}
