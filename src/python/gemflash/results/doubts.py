"""Warnings that a result may not mean what its reader takes it to."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..support.sizes import MB, PS_PER_S, size_text
from .capacity import describe

Tree = Mapping[str, Any]

# The real drives of docs/validation.md keep 99.99% of their writes under this.
_LONG_STALL_SECONDS = 0.02
# A buffer that takes in this share of a run's writes inflates its rate.
_BUFFERED_SHARE = 0.1
# Without pacing, a start's free groups flatter the rate: by up to 80% over two
# groups' worth of writes in each domain, and by about 10% over this many.
_GROUPS_TO_SETTLE = 12


def about(
    document: Tree, facts: Tree, settings: Mapping[str, str]
) -> Iterator[str]:
    stats = document["stats"]
    yield from _errors(stats)
    # A gem5 that was built with an earlier release cannot tell these.
    if "longest_stall" in stats["ftl"]:
        yield from _stalls(document, settings)
        yield from _buffered_rate(document, facts)
        yield from _unsettled(document, facts, settings)
        yield from _replaced_settings(document, facts, settings)
    aged = re.match(r"[0.]*[1-9]", settings["wear.retention"])
    if aged and settings["errors.model"] in ("none", "fixed"):
        yield (
            "wear.retention changes nothing, as errors.model is "
            f"{settings['errors.model']}; use formula or table"
        )


def adopted_stripes(
    facts: Tree, settings: Mapping[str, str]
) -> dict[str, int]:
    """The drive's stripes, if they are not those of its settings."""
    if "stripe_dies" not in facts or not facts["spans_dies"]:
        return {}
    asked = {
        "stripe_dies": float(settings["ftl.stripe_dies"]) or facts["dies"],
        "parity": float(settings["ftl.parity"]),
    }
    return {key: facts[key] for key in asked if facts[key] != asked[key]}


def _errors(stats: Tree) -> Iterator[str]:
    host, ftl = stats["host"], stats["ftl"]
    if host["unmapped_reads"]:
        remedy = (
            "zonemode=zbd keeps a job to what its zones hold"
            if "zones" in stats
            else "--precondition fill maps every address"
        )
        yield (
            f"{host['unmapped_reads']:,} of {host['reads']:,} reads were of "
            "addresses that hold nothing; they skip flash and flatter the "
            f"result ({remedy})"
        )
    if ftl.get("host_memory_bytes") == 0:
        yield "ftl.host_memory changes nothing, as the host has lent none"
    if ftl.get("read_only"):
        yield "the drive ran out of spare blocks and is read-only"
    if lost := stats["ecc"]["uncorrectable_reads"]:
        yield f"{lost:,} reads of flash could not be corrected"
    if dead := ftl.get("dead_die_operations"):
        yield f"{dead:,} operations went to a die that had failed"
    if rebuilt := ftl.get("rebuilt_reads"):
        yield f"{rebuilt:,} failed reads of flash were rebuilt from parity"
    if host["failed"]:
        yield f"{host['failed']:,} requests ended in an error"
    if host["completed"] and not host["time"]:
        yield "the requests took no simulated time, so rates show as 0"


def _stalls(document: Tree, settings: Mapping[str, str]) -> Iterator[str]:
    stall = min(
        document["stats"]["ftl"]["longest_stall"] / PS_PER_S,
        document["latency_us"]["write"]["max"] / 1e6,
    )
    if stall < _LONG_STALL_SECONDS:
        return
    remedy = (
        "real drives pace their host instead, as ftl.pacing=credit does"
        if settings["ftl.pacing"] == "none"
        else "ftl.pacing could not prevent it; try more "
        "ftl.over_provisioning, or more blocks"
    )
    yield (
        f"writes stalled for up to {stall * 1000:,.0f} ms, until collection "
        f"had freed a group; {remedy}"
    )


def _buffered_rate(document: Tree, facts: Tree) -> Iterator[str]:
    stats, seconds = document["stats"], document["seconds"]
    written = stats["host"]["bytes_written"]
    backlog = stats["buffer"]["backlog_units"] * facts["unit_bytes"]
    if not (seconds and written) or backlog < _BUFFERED_SHARE * written:
        return
    # A light load too ends with a program or so on its way to each die.
    queued = backlog > 2 * facts["dies"] * facts["program_unit_bytes"]
    ceiling = describe(facts)["ceilings_mb_per_s"]["die_program"] * MB
    if queued or (
        written > ceiling * seconds and backlog > facts["program_unit_bytes"]
    ):
        yield (
            f"the write buffer still held {min(1, backlog / written):.0%} of "
            "what was written when the run ended, so flash may not sustain "
            "this rate; write more, or fill the buffer first with --warmup"
        )


def _unsettled(
    document: Tree, facts: Tree, settings: Mapping[str, str]
) -> Iterator[str]:
    ftl = document["stats"]["ftl"]
    aged = document["precondition"] in ("steady", "workload")
    if not (aged and facts["spans_dies"] and settings["ftl.pacing"] == "none"):
        return
    domains = facts["dies"] // facts["stripe_dies"]
    least = _GROUPS_TO_SETTLE * domains * facts["group_bytes"]
    if 0 < ftl["host_units"] * facts["unit_bytes"] < least:
        yield (
            "with no pacing, a short run measures the free groups that it "
            f"starts with, not the steady state; write {size_text(least)} or "
            "more, or set ftl.pacing=credit"
        )


def _replaced_settings(
    document: Tree, facts: Tree, settings: Mapping[str, str]
) -> Iterator[str]:
    for key, value in adopted_stripes(facts, settings).items():
        yield (
            f"the saved state has its own layout, so ftl.{key} is {value}, "
            f"not {settings[f'ftl.{key}']}"
        )
    ends = document["series"].get("history", {}).get("end_s", [])
    asked = facts["history_interval_ps"] / PS_PER_S
    if asked and len(ends) > 1 and ends[0] > 1.5 * asked:
        yield (
            f"history.interval was raised to {ends[0]:g} s, to keep to 4,096 "
            "intervals"
        )
