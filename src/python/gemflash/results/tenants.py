"""Each tenant's latency, and the amplification of its data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..support.tables import Row
from .series import LATENCY_POINTS, PS_PER_US
from .zones import programmed_bytes

Tree = Mapping[str, Any]
# A job's edge may be rounded into its neighbour's addresses.
_FEW_STRAYS = 0.002


def name_of(tenant: int, jobs: Sequence[str], nvme: str | None) -> str:
    """`nvme` is nvme.tenants, if the host has that. NVMe counts from 1."""
    if nvme:
        return f"{nvme} {tenant + 1}"
    named = len(jobs) > 1 and tenant < len(jobs)
    return jobs[tenant] if named else f"tenant {tenant}"


def described(
    table: Tree, document: Tree, name: Callable[[int], str]
) -> list[dict[str, Any]]:
    """`table` has the model's cells, by column and tenant."""
    rows = [
        {column: cells[row] for column, cells in table.items()}
        for row in table.get("tenant", ())
    ]
    writers = [row for row in rows if row["bytes_written"]]
    # What is nobody's, such as parity, is shared out in the same proportions.
    charged = sum(row["programmed"] for row in writers)
    programmed = programmed_bytes(document["stats"])

    def waf(row: Tree) -> float | None:
        if not row["bytes_written"]:
            return None
        if len(writers) == 1 or not programmed:
            return float(document["waf"])
        if not charged:
            return None
        share = row["programmed"] / charged
        return float(share * programmed / row["bytes_written"])

    return [
        {
            "tenant": row["tenant"],
            "name": name(row["tenant"]),
            "requests": row["completed"],
            "bytes_read": row["bytes_read"],
            "bytes_written": row["bytes_written"],
            "stray_requests": row["strays"],
            "waf": waf(row),
            "latency_us": {
                kind: {
                    point: row[f"{kind}_{point}"] / PS_PER_US
                    for point in LATENCY_POINTS
                }
                if row[f"{kind}_max"] or not row[moved]
                else None
                for kind, moved in (
                    ("read", "bytes_read"),
                    ("write", "bytes_written"),
                )
            },
        }
        for row in rows
    ]


def jobs_with_waf(document: Tree) -> list[dict[str, Any]]:
    jobs = document["jobs"]
    # One job may replay a log of several tenants.
    own = {
        one["tenant"]: one["waf"] for one in document["tenants"] if jobs[1:]
    }
    return [
        {
            **job,
            "waf": own.get(number, document["waf"])
            if job["bytes_written"]
            else None,
        }
        for number, job in enumerate(jobs)
    ]


def doubts(document: Tree, settings: Mapping[str, str]) -> Iterator[str]:
    tenants = document["tenants"]
    for one in tenants:
        if one["stray_requests"] > _FEW_STRAYS * one["requests"]:
            yield (
                f"{one['name']} sent {one['stray_requests']:,} of its "
                f"{one['requests']:,} requests to another tenant's dies; keep "
                "it to its own share of the addresses, with offset and size, "
                "or with nvme.tenants=namespace"
            )
    if len(tenants) > 1 or not document["requests"]["completed"]:
        return
    if settings.get("controller.scheduler") == "fair":
        yield (
            "controller.scheduler changes nothing, as there is only one "
            "tenant; run several jobs, NVMe queues or namespaces"
        )


def summary_rows(document: Tree) -> Iterator[Row]:
    """For a host that has no jobs to show."""
    for one in document.get("tenants", []):
        words = [f"{one['requests']:,} requests"]
        words += [
            f"{kind} mean {points['mean']:,.1f}, p99 {points['p99']:,.1f} us"
            for kind, points in one["latency_us"].items()
            if points and points["max"]
        ]
        if one["waf"] is not None:
            words.append(f"amplification {one['waf']:.3f}")
        yield one["name"].capitalize(), ", ".join(words)
