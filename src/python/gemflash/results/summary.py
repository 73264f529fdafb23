"""A result in a few lines, for people."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..support.sizes import size_text
from ..support.tables import Row, table
from . import placement, profile, tenants, zones
from .workload_summary import summary_rows


def summarise(document: Mapping[str, Any]) -> str:
    rows = list(_rows(document))
    if "workload" in document:
        rows += summary_rows(document)
    if len(document.get("jobs", [])) < 2:
        rows += tenants.summary_rows(document)
    if "instructions" in document["stats"].get("firmware", {}):
        rows += profile.summary_rows(document)
    return table(rows)


def _rows(document: Mapping[str, Any]) -> Iterator[Row]:
    requests, geometry = document["requests"], document["drive"]["geometry"]
    if document.get("partial"):
        yield "Partial", "The run was interrupted, so this is only its start."
    yield (
        "Drive",
        f"{size_text(document['capacity']['capacity_bytes'])} of "
        f"{document['drive']['nand']['cell'].upper()}, "
        f"{geometry['channels']} channels x {geometry['ways']} ways x "
        f"{geometry['dies']} dies, start: {document['precondition']}",
    )
    if policy := document.get("victim_policy"):
        yield "Victims", f"chosen in Python, by {policy}"
    for one in document.get("extensions", []):
        if one["kind"] == "extension":
            yield "Extension", f"{one['name']} ({one['hash']})"
    kinds = ("reads", "writes", "trims", "flushes", "failed")
    counts = ", ".join(f"{requests[k]:,} {k}" for k in kinds if requests[k])
    yield (
        "Requests",
        f"{requests['completed']:,} of {requests['submitted']:,} completed "
        f"in {document['seconds']:.6g} s" + (f" ({counts})" if counts else ""),
    )
    yield (
        "Throughput",
        f"{document['iops']:,.0f} IOPS, {document['mb_per_s']:,.1f} MB/s",
    )
    for kind in ("read", "write"):
        if requests[f"{kind}s"]:
            points = document["latency_us"][kind]
            yield (
                f"{kind.title()} latency",
                f"mean {points['mean']:,.1f}, p50 {points['p50']:,.1f}, "
                f"p99 {points['p99']:,.1f}, p99.9 {points['p999']:,.1f}, "
                f"max {points['max']:,.1f} us",
            )
    if stages := _stages(document["breakdown_us"]):
        yield "Mean by stage", stages
    if stages := _stages(document.get("tail_breakdown_us", {})):
        yield "Slowest 1%", stages
    if document["waf"] is not None:
        collections = document["stats"]["ftl"]["collections"]
        what = "group{} erased" if "zones" in document else "collection{}"
        what = what.format("" if collections == 1 else "s")
        yield (
            "Amplification",
            f"{document['waf']:.3f}, with {collections:,} {what}",
        )
    if "zones" in document:
        yield from zones.summary_rows(document["zones"])
    if "fdp" in document:
        yield from placement.summary_rows(document["fdp"])
    if memory := document["stats"].get("memory"):
        yield (
            "As memory",
            f"{memory['reads']:,} reads, {memory['writes']:,} writes; its "
            f"cache had {memory['cache']['hits']:,} hits, "
            f"{memory['cache']['misses']:,} misses and "
            f"{memory['cache']['write_backs']:,} write-backs",
        )
    yield "Flash energy", f"{document['energy_j']:.4g} J"
    # A result that an earlier release saved has none of what follows.
    if "bottleneck" in document:
        yield from _controller_rows(document)


def _stages(breakdown: Mapping[str, float]) -> str:
    stages = sorted(breakdown.items(), key=lambda s: -s[1])
    shown = [f"{n.replace('_', ' ')} {t:,.1f}" for n, t in stages if t >= 0.05]
    return ", ".join(shown) + " us" if shown else ""


def _controller_rows(document: Mapping[str, Any]) -> Iterator[Row]:
    ecc, rating = document["stats"]["ecc"], document["endurance"]
    if ecc["raw_errors"]:
        yield (
            "Bit errors",
            f"{ecc['raw_errors'] / ecc['codewords']:,.1f} in each codeword; "
            f"{ecc['retries']:,} retries, {ecc['soft_reads']:,} soft reads, "
            f"{ecc['uncorrectable_reads']:,} uncorrectable",
        )
    if rating["bytes"] is not None:
        fills = document["drive"]["endurance"]["writes_per_day"]
        yield (
            "Endurance",
            f"{rating['bytes'] / 1e12:,.1f} TB written, or "
            f"{rating['years']:,.2f} years at {fills} DWPD, from "
            f"{rating['cycles']:,} cycles and this amplification",
        )
    shares = sorted(document["utilisation"].items(), key=lambda s: -s[1])
    yield (
        "Utilisation",
        ", ".join(f"{n.replace('_', ' ')} {share:.0%}" for n, share in shares),
    )
    yield "Bottleneck", document["bottleneck"]["sentence"]
