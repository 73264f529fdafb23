"""A trace and a run's jobs in words, for people to read."""

from collections.abc import Mapping
from typing import Any

from ..support.sizes import size_text
from ..support.tables import Row

_DEVICES_SHOWN = 8


def _how_read(trace: dict[str, Any]) -> str:
    words = [
        trace["format"],
        f"times in {trace['time_unit']}" if trace["time_unit"] else "no times",
        f"addresses in {trace['address_unit']}",
        f"sizes in {trace['size_unit']}",
    ]
    if trace["action"]:
        words.append(f"{trace['action']} events")
    if trace["read_flag"] is not None:
        words.append(f"flag {trace['read_flag']} reads")
    return ", ".join(words)


def _devices(trace: dict[str, Any]) -> str:
    names = [device["name"] for device in trace["devices"]]
    more = len(names) - _DEVICES_SHOWN
    listed = " ".join(names[:_DEVICES_SHOWN]) + f" and {more} more" * (
        more > 0
    )
    layout: str = trace.get("device_layout", "single")
    return listed + f" ({layout})" * (layout != "single")


def _oddities(trace: dict[str, Any]) -> str:
    labels = {
        "trims": "trims",
        "flushes": "flushes",
        "fua": "FUA",
        "zone_commands": "for zones",
        "placed": "with a handle",
        "unaligned": "unaligned",
        "zero_length": "of zero length",
        "out_of_order": "out of order",
        "passed_through": "other commands left out",
        "wrapped": "wrapped",
        "skipped_lines": "bad lines skipped",
    }
    return ", ".join(
        f"{trace[key]:,} {label}"
        for key, label in labels.items()
        if trace.get(key)
    )


def _rows(texts: dict[str, str]) -> list[Row]:
    return [(label, text) for label, text in texts.items() if text]


def trace_rows(trace: dict[str, Any]) -> list[Row]:
    """`trace` is what Trace.describe gives."""
    texts = {"Format": _how_read(trace), "Devices": _devices(trace)}
    for kind, moved in (("reads", "bytes_read"), ("writes", "bytes_written")):
        texts[kind.title()] = f"{trace[kind]:,} ({size_text(trace[moved])})"
    if length := trace["request_length"]:
        texts["Sizes"] = (
            f"mean {size_text(length['mean_bytes'])}; "
            f"{length['mode_share']:.0%} are {size_text(length['mode_bytes'])}"
        )
    texts["Addresses"] = (
        f"up to {size_text(trace['end_address'])}; "
        f"{trace['sequential'] / trace['requests']:.0%} follow the one before"
    )
    if trace["iops"]:
        texts["Time"] = (
            f"{trace['seconds']:,.6g} s, at {trace['iops']:,.6g} IOPS"
        )
    return _rows(texts | {"Also": _oddities(trace)})


def _replay(trace: dict[str, Any]) -> str:
    words = [trace["replay"]]
    if trace["speed"] not in (None, 1):
        words.append(f"at {trace['speed']:g} times the speed")
    if trace["loops"] > 1:
        words.append(f"{trace['loops']:,} passes")
    return ", ".join(words)


def summary_rows(result: Mapping[str, Any]) -> list[Row]:
    """What a run's result says about its traces and jobs."""
    rows = []
    for trace in result.get("traces") or filter(None, [result.get("trace")]):
        rows += _rows(
            {
                "Trace": _how_read(trace),
                "Devices": _devices(trace),
                "Replay": _replay(trace),
                "Also": _oddities(trace),
            }
        )
    if offered := result.get("offered_iops"):
        drain = f"{result['drain_seconds']:.6g} s to drain"
        rows.append(("Offered", f"{offered:,.6g} IOPS, then {drain}"))
    jobs = result.get("jobs", [])
    for job in jobs if len(jobs) > 1 else []:
        text = (
            "{requests:,} requests, {iops:,.0f} IOPS, {mb_per_s:,.1f} MB/s, "
            "mean {mean:,.1f}, p99 {p99:,.1f} us"
        )
        if job.get("waf") is not None:
            text += ", amplification {waf:.3f}"
        rows.append(
            (f"Job {job['name']}", text.format(**job, **job["latency_us"]))
        )
    if result.get("fairness") is not None:
        rows.append(("Fairness", f"{result['fairness']:.3f} (Jain's index)"))
    return rows
