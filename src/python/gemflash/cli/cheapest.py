"""Find the cheapest design that meets a target.

Runs every combination of --vary from the cheapest up, and stops at the first
that meets all the targets with no failed request. Exits 1 if none does.
Rates count the time that the write buffer takes to empty.
"""

import argparse
import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError
from ._grid import add_grid_options, prices_from, varied_from
from ._options import add_drive_options, drive_from, warn
from ._workload import (
    add_workload_options,
    flag_of,
    workload_from,
    workload_options,
)

if TYPE_CHECKING:
    from ..drive import Drive
    from ..results.result import Result
    from ..studies.cheapest import Design

_TARGETS = {
    "min_iops": "the fewest requests a second",
    "min_mb_per_s": "the least bandwidth",
    "max_mean_us": "the longest mean latency",
    "max_p99_us": "the longest 99th percentile of latency",
    "min_years": "the shortest endurance rating",
}


def configure(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    add_grid_options(
        group, "the values that a setting may take", required=True
    )
    for target, meaning in _TARGETS.items():
        group.add_argument(
            flag_of(target), type=float, metavar="N", help=meaning
        )
    add_drive_options(parser)
    add_workload_options(parser)


def _targets(args: argparse.Namespace) -> dict[str, float]:
    given = {name: getattr(args, name) for name in _TARGETS}
    targets = {name: at for name, at in given.items() if at is not None}
    if not targets:
        raise InputError(
            f"no target: give one of {', '.join(map(flag_of, _TARGETS))}"
        )
    for name, bound in targets.items():
        if not 0 < bound < math.inf:
            raise InputError(f"{flag_of(name)} {bound}: give a number above 0")
    return targets


def _figures(result: "Result") -> dict[str, Any]:
    from ..studies.cheapest import sustained_share

    return {
        "iops": result.iops * sustained_share(result),
        "mb_per_s": result.mb_per_s * sustained_share(result),
        "mean_us": result.latency_us.mean,
        "p99_us": result.latency_us.p99,
        "years": result.endurance.years,
        "failed": result.requests.failed,
        "bottleneck": result.bottleneck.part,
    }


def _meets(result: "Result", targets: Mapping[str, float]) -> bool:
    figures = _figures(result)
    if "min_years" in targets and figures["years"] is None:
        raise InputError("--min-years needs a workload that writes")
    return not figures["failed"] and all(
        figures[name[4:]] >= bound
        if name.startswith("min")
        else figures[name[4:]] <= bound
        for name, bound in targets.items()
    )


def _line(design: "Design") -> str:
    name = " ".join(f"{key}={value}" for key, value in design.changes.items())
    if design.result is None:
        return f"refused  {name}: {design.refusal}"
    figures = _figures(design.result)
    return (
        f"{'MEETS' if design.meets else 'misses':<8} cost {design.cost:g}  "
        f"{name}: {figures['iops']:,.0f} IOPS, {figures['mb_per_s']:,.1f} "
        f"MB/s, p99 {figures['p99_us']:,.1f} us, "
        + (f"{figures['failed']:,} failed, " if figures["failed"] else "")
        + f"limit: {figures['bottleneck']}"
    )


def _row(design: "Design") -> dict[str, Any]:
    return {
        "settings": design.changes,
        "cost": None if design.refusal else design.cost,
        "refusal": design.refusal,
        "meets": design.meets,
        "figures": _figures(design.result) if design.result else None,
    }


def main(args: argparse.Namespace) -> int:
    from ..studies.cheapest import grid, search

    def build(changes: Mapping[str, object]) -> "Drive":
        varied = [f"{key}={value}" for key, value in changes.items()]
        return drive_from(
            argparse.Namespace(**vars(args) | {"set": args.set + varied})
        )

    targets = _targets(args)
    designs = search(
        grid(varied_from(args)),
        workload_from(args),
        lambda result: _meets(result, targets),
        build=build,
        prices=prices_from(args),
        progress=True,
        **workload_options(args),
    )
    shown = [design for design in designs if design.result or design.refusal]
    last = [design.result for design in designs if design.result][-1]
    best = next((design for design in designs if design.meets), None)
    for warning in last.warnings:
        warn(warning)
    if args.json:
        document = {
            "schema": 1,
            "targets": targets,
            "cheapest": _row(best) if best else None,
            "designs": list(map(_row, shown)),
            "result": last.to_dict() if best else None,
        }
        print(json.dumps(document, indent=2, allow_nan=False))
    else:
        print(*map(_line, shown), sep="\n")
        print(f"\n{last.summary()}" if best else "No design meets the target.")
    return 0 if best else 1
