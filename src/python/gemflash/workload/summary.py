"""A trace and a run's jobs in words, for people to read."""

from typing import Any

_DEVICES_SHOWN = 8


def _size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.4g} {unit}"
        count /= 1024
    return f"{count:,.4g} TiB"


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


def _table(rows: dict[str, str]) -> list[str]:
    return [f"{label:<12}{text}" for label, text in rows.items() if text]


def trace_lines(trace: dict[str, Any]) -> list[str]:
    """`trace` is what Trace.describe gives."""
    rows = {"format": _how_read(trace), "devices": _devices(trace)}
    for label, moved in (("reads", "bytes_read"), ("writes", "bytes_written")):
        rows[label] = f"{trace[label]:,} ({_size(trace[moved])})"
    if length := trace["request_length"]:
        rows["sizes"] = (
            f"mean {_size(length['mean_bytes'])}; {length['mode_share']:.0%} "
            f"are {_size(length['mode_bytes'])}"
        )
    rows["addresses"] = (
        f"up to {_size(trace['end_address'])}; "
        f"{trace['sequential'] / trace['requests']:.0%} follow the one before"
    )
    if trace["iops"]:
        rows["time"] = (
            f"{trace['seconds']:,.6g} s, at {trace['iops']:,.6g} requests a "
            "second"
        )
    return _table(rows | {"also": _oddities(trace)})


def workload_lines(result: dict[str, Any]) -> list[str]:
    """What a run's result says about its traces and jobs."""
    lines = []
    for trace in result.get("traces") or filter(None, [result.get("trace")]):
        lines += _table(
            {
                "trace": _how_read(trace),
                "devices": _devices(trace),
                "replay": trace["replay"]
                + f", at speed {trace['speed']}"
                * (trace["speed"] not in (None, 1))
                + f", {trace['loops']} passes" * (trace["loops"] > 1),
                "also": _oddities(trace),
            }
        )
    if offered := result.get("offered_iops"):
        drain = f"{result['drain_seconds']:.6g} s to drain"
        lines += _table({"offered": f"{offered:,.6g} IOPS; {drain}"})
    jobs = result.get("jobs", [])
    if len(jobs) > 1:
        width = max(len(job["name"]) for job in [*jobs, {"name": "job"}])
        heads = ("requests", "IOPS", "MB/s", "mean us", "p99 us")
        lines.append(f"{'job':<{width}}" + "".join(f"{h:>12}" for h in heads))
        lines += [
            f"{job['name']:<{width}}{job['requests']:>12,}{job['iops']:>12,.0f}"
            f"{job['mb_per_s']:>12,.1f}{job['latency_us']['mean']:>12,.1f}"
            f"{job['latency_us']['p99']:>12,.1f}"
            for job in jobs
        ]
    if result.get("fairness") is not None:
        lines += _table(
            {"fairness": f"{result['fairness']:.3f} (Jain's index)"}
        )
    return lines
