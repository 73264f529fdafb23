"""Each job's results, and how the jobs compare."""

from collections import defaultdict
from typing import Any, NamedTuple

from ..support.native import core

_SECOND = 10**12
# A backlog shorter than this is ordinary latency.
_LONG_DRAIN_SECONDS = 0.1


class Queue(NamedTuple):
    name: str
    # Jobs between two stonewalls run together.
    group: int
    # Its requests have times of their own.
    timed: bool
    open_loop: bool = False


def _in_microseconds(points: dict[str, float]) -> dict[str, float]:
    return {name.lstrip("."): value / 1e6 for name, value in points.items()}


def _job(queue: Queue, stats: dict[str, Any]) -> dict[str, Any]:
    reads, writes, trims, flushes = stats["requests"][:4]
    bytes_read, bytes_written = (512 * n for n in stats["sectors"][:2])
    requests = sum(stats["requests"])
    seconds = (stats["last_completed"] - stats["first_submitted"]) / _SECOND
    per_second = 1 / seconds if seconds else 0
    return {
        "name": queue.name,
        "requests": requests,
        "reads": reads,
        "writes": writes,
        "trims": trims,
        "flushes": flushes,
        "bytes_read": bytes_read,
        "bytes_written": bytes_written,
        "start_seconds": stats["first_submitted"] / _SECOND,
        "seconds": seconds,
        "iops": requests * per_second,
        "mb_per_s": (bytes_read + bytes_written) * per_second / 1e6,
        "latency_us": {
            **_in_microseconds(stats["latency"]),
            "read": _in_microseconds(stats["read_latency"]),
            "write": _in_microseconds(stats["write_latency"]),
        },
    }


def _fairness(queues: list[Queue], jobs: list[dict[str, Any]]) -> float | None:
    """Jain's index of bandwidth, in the least fair group of jobs."""
    groups = defaultdict(list)
    for queue, job in zip(queues, jobs, strict=True):
        groups[queue.group].append(job["mb_per_s"])
    indices = [
        sum(rates) ** 2 / (len(rates) * sum(rate**2 for rate in rates))
        for rates in groups.values()
        if len(rates) > 1 and any(rates)
    ]
    return min(indices, default=None)


def describe_queues(
    queues: list[Queue], stats: list[dict[str, Any]]
) -> dict[str, Any]:
    jobs = [_job(*pair) for pair in zip(queues, stats, strict=True)]
    used = [each for each in stats if any(each["requests"])]

    def span(first: int, last: str) -> float:
        latest: int = max((each[last] for each in used), default=0)
        return (latest - first) / _SECOND

    first_due = min((each["first_due"] for each in used), default=0)
    last_submitted = max((each["last_submitted"] for each in used), default=0)
    offered_seconds = span(first_due, "last_due")
    drain = span(last_submitted, "last_completed")
    offered = None
    warnings = []
    if offered_seconds and all(queue.timed for queue in queues):
        total = sum(job["requests"] for job in jobs)
        offered = total / offered_seconds
        taken = span(first_due, "last_completed")
        if taken > 1.1 * offered_seconds + _LONG_DRAIN_SECONDS:
            warnings.append(
                f"the drive is overloaded: it was offered {offered:,.0f} "
                f"requests a second and served {total / taken:,.0f}, so "
                "latency is mostly queueing; slow the workload, or replay "
                "at a fixed depth with --iodepth"
            )
    for queue, each in zip(queues, stats, strict=True):
        if queue.open_loop and each["late"]:
            warnings.append(
                f"{queue.name}: {each['late']:,} requests were submitted "
                f"late, because {core.OPEN_LOOP_DEPTH:,} of them or 64 GiB "
                "were outstanding; their latency leaves out that wait"
            )
    if idle := [job["name"] for job in jobs if not job["requests"]]:
        warnings.append(
            f"the run ended with no request measured from {', '.join(idle)}"
        )
    return {
        "jobs": jobs,
        "fairness": _fairness(queues, jobs),
        "offered_iops": offered,
        "drain_seconds": drain,
        "warnings": warnings,
    }
