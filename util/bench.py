"""Measures the standalone simulator's speed. See docs/performance.md.

Each figure is a median over fresh processes. A rate is that of the requests
which a long run has beyond a short one, so start-up does not count.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench_mqsim import Flow, run_mqsim
from bench_process import Usage, measure, require_tuned_build

from gemflash import Drive

REFERENCE = "--drive reference --bs 8k --iodepth 32"
# 20% of its flash is spare.
SMALL = {"channels": 2, "ways": 2, "blocks": 256, "pages": 64}
SMALL_SPARE = "--set ftl.over_provisioning=0.25"
ICS = "--drive ics --rw randread --bs 4k --iodepth 128 --set channel.status="
# The short run. MQSim needs at least a full queue.
FEW = 100
SCHEMES = ("ideal", "wocs", "ics")


def geometry(**counts: int) -> str:
    return " ".join(f"--set geometry.{k}={n}" for k, n in counts.items())


class Case(NamedTuple):
    options: str
    requests: int
    mqsim: Flow | None = None
    replays: bool = False


READ = f"{REFERENCE} --rw randread"
WRITE = f"{REFERENCE} --rw randwrite"
DEFAULT_WRITE = "--rw randwrite --bs 4k --iodepth 32"
ZONED = "--drive wd-zn540-zoned --zonemode zbd"
# In verify mode, on two cores, with 28% of spare.
FIRMWARE = (
    f"--firmware greedy {geometry(blocks=128, pages=96)} --bs 4k --iodepth 32 "
    "--set ftl.over_provisioning=0.28"
)
CASES = {
    "random-read": Case(READ, 2_000_000, Flow()),
    "random-write": Case(WRITE, 1_000_000, Flow(reads=0)),
    "sequential-read": Case(
        f"{REFERENCE} --rw read --bs 128k",
        1_000_000,
        Flow(kib=128, sequential=True, requests=200_000),
    ),
    "trace": Case("--drive reference", 1_000_000, Flow(), replays=True),
    "steady-write": Case(
        f"{WRITE} {geometry(**SMALL)} {SMALL_SPARE} --precondition steady",
        2_000_000,
        # After twice its capacity, its write amplification averages 2.6 for
        # so many requests, and ours is 2.7. Later it does more, and slows.
        Flow(
            reads=0,
            geometry=SMALL,
            spare=0.2,
            warmup=420_000,
            requests=500_000,
        ),
    ),
    "default-drive": Case("--rw randread --bs 4k --iodepth 32", 2_000_000),
    "default-write": Case(DEFAULT_WRITE, 1_000_000),
    "default-steady": Case(
        f"{DEFAULT_WRITE} --precondition steady", 1_000_000
    ),
    "enterprise-steady": Case(
        f"--drive samsung-pm9a3 {DEFAULT_WRITE} --precondition steady "
        "--shrink 16",
        1_000_000,
    ),
    "zoned-write": Case(f"{ZONED} --rw write --bs 4k --iodepth 1", 1_000_000),
    "zoned-read": Case(
        f"{ZONED} --rw randread --bs 4k --iodepth 32", 1_000_000
    ),
    "firmware-read": Case(f"{FIRMWARE} --rw randread", 500_000),
    "firmware-write": Case(
        f"{FIRMWARE} --rw randwrite --precondition steady", 300_000
    ),
    "read-20m": Case(READ, 20_000_000),
    # Collection would start at 4.3 million, and change the work.
    "write-400k": Case(WRITE, 400_000),
    "write-4m": Case(WRITE, 4_000_000),
    **{f"read-{s}": Case(ICS + s, 1_000_000) for s in SCHEMES},
    **{
        f"mixed-{s}": Case(
            f"{REFERENCE} --rw randrw --set channel.status={s}", 1_000_000
        )
        for s in SCHEMES
    },
}

# Cases whose cost is compared with that on ten times the dies.
MORE_DIES = {"read-10x-dies": "random-read", "write-10x-dies": "random-write"}

STEADY = f"{READ} --precondition steady --requests 1"
HUGE = geometry(blocks=128 * 2048)
# Whole processes: their options, and whether they find a cached image.
WHOLE = {
    "start-up": (f"{READ} --requests 1", False),
    "64-tib": (f"{REFERENCE} {HUGE} --rw randrw --requests 300000", False),
    "steady-32-gib": (f"{STEADY} {geometry(blocks=128)}", False),
    "steady-512-gib": (STEADY, False),
    "steady-512-gib-cached": (STEADY, True),
    "steady-default": ("--precondition steady --requests 1", False),
    "steady-default-cached": ("--precondition steady --requests 1", True),
    # The default drive has 957.5 GiB.
    "trim-default": ("--rw trim --bs 1g --iodepth 1 --requests 957", False),
}


def gemflash(options: list[str], cache: Path) -> tuple[Usage, str]:
    command = [sys.executable, "-m", "gemflash", "run", "--json", *options]
    return measure(command, os.environ | {"GEMFLASH_CACHE": str(cache)})


def write_trace(path: Path, requests: int) -> Path:
    """70% reads, of 8 to 32 KiB, 25 us apart, in DiskSim's format."""
    draw = random.Random(1)
    with path.open("w") as file:
        for line in range(requests):
            sector = draw.randrange(50_000_000) * 16
            sectors = draw.choice([16] * 8 + [32, 64])
            is_read = int(draw.random() < 0.7)
            file.write(
                f"{(line + 1) * 25_000} 0 {sector} {sectors} {is_read}\n"
            )
    return path


class Rate(NamedTuple):
    per_second: float
    start_seconds: float
    peak_mib: float


def rate_of(
    run: Callable[[int], tuple[Usage, int]], few: int, many: int
) -> Rate:
    """`run` gives what so many requests took, and how many were served."""
    (short, first), (long, served) = run(few), run(many)
    extra = long.cpu_seconds - short.cpu_seconds
    return Rate((served - first) / extra, short.cpu_seconds, long.peak_mib)


def median(rates: list[Rate]) -> Rate:
    return Rate(*map(statistics.median, zip(*rates, strict=True)))


def spread(ratios: list[float], places: int) -> str:
    middle, least, most = (
        f"{pick(ratios):.{places}f}" for pick in (statistics.median, min, max)
    )
    return f"{middle} ({least} to {most})"


def dies_row(case: Case, repeats: int, work: Path) -> str:
    def rate(options: str) -> Rate:
        def run(requests: int) -> tuple[Usage, int]:
            words = f"{options} --requests {requests}".split()
            return gemflash(words, work)[0], requests

        return rate_of(run, FEW, FEW + case.requests)

    wider = f"{case.options} {geometry(channels=80)}"
    rounds = [(rate(case.options), rate(wider)) for _ in range(repeats)]
    costs = [few.per_second / many.per_second for few, many in rounds]
    wide = median([many for _, many in rounds])
    return f"{round(wide.per_second, -3):,.0f} | {spread(costs, 2)} |"


def rate_row(case: Case, repeats: int, mqsim: Path | None, work: Path) -> str:
    traces = {
        count: write_trace(work / f"{count}.trace", count)
        for count in (FEW, FEW + case.requests)
        if case.replays
    }
    events, instructions = [], []

    def ours(requests: int) -> tuple[Usage, int]:
        amount = ["--requests", str(requests)]
        if case.replays:
            amount = ["--trace", str(traces[requests]), "--time-unit", "ns"]
        usage, output = gemflash(case.options.split() + amount, work)
        result = json.loads(output)
        events.append(result["stats"]["host"]["events"] / requests)
        ran = result["stats"]["firmware"].get("instructions", 0)
        instructions.append(ran / requests)
        return usage, result["requests"]["completed"]

    def theirs(requests: int) -> tuple[Usage, int]:
        assert mqsim and case.mqsim
        trace = traces.get(requests)
        requests += case.mqsim.warmup
        usage, served = run_mqsim(mqsim, case.mqsim, requests, trace, work)
        # Its system time is that of faulting in its tables, and varies by more
        # than a second. Leaving it out can only favour MQSim.
        return usage._replace(cpu_seconds=usage.user_seconds), served

    runs = [(ours, case.requests)]
    if mqsim and case.mqsim:
        runs.append((theirs, case.mqsim.requests or case.requests))
    if "--firmware" in case.options or "steady" in case.options:
        # A cached start is made once, and the short run must not pay for that.
        ours(FEW)
    # In turn, so that both meet the same noise.
    rounds = [
        [rate_of(run, FEW, FEW + count) for run, count in runs]
        for _ in range(repeats)
    ]
    own, *peers = (median(list(one)) for one in zip(*rounds, strict=True))
    speed = f"{round(own.per_second, -3):,.0f}"
    if executed := instructions[-1] * own.per_second:
        speed += f", with {executed / 1e6:.0f} million instructions"
    row = (
        f"{speed} | {events[-1]:.1f} | "
        f"{own.start_seconds:.2f} s | {own.peak_mib:.0f} MiB |"
    )
    for peer in peers:
        ratios = [one.per_second / other.per_second for one, other in rounds]
        row += (
            f" {round(peer.per_second, -2):,.0f} | {peer.peak_mib:,.0f} MiB | "
            f"{spread(ratios, 1)} |"
        )
    return row + " | | |" * bool(mqsim and not peers)


def whole_row(options: str, cached: bool, repeats: int, work: Path) -> str:
    usages = []
    for _ in range(repeats + cached):
        with tempfile.TemporaryDirectory(dir=work) as empty:
            usage, output = gemflash(
                options.split(), work if cached else Path(empty)
            )
        usages.append(usage)
    usage = Usage(*map(statistics.median, zip(*usages[cached:], strict=True)))
    result = json.loads(output)
    aging = ""
    if result["precondition"] == "steady" and not cached:
        drive = Drive(settings=result["drive"])
        units = drive.facts["physical_bytes"] / drive.facts["unit_bytes"]
        writes = units * float(drive.settings["ftl.steady_passes"])
        aging = f"{writes / usage.cpu_seconds / 1e6:.0f} million "
    return (
        f"{usage.wall_seconds:.2f} s | {usage.cpu_seconds:.2f} s | "
        f"{usage.peak_mib:.0f} MiB | {aging}|"
    )


def main() -> None:
    every = [*CASES, *MORE_DIES, *WHOLE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=every)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument(
        "--mqsim", type=Path, help="an MQSim binary to compare with"
    )
    args = parser.parse_args()
    if args.mqsim and not os.access(args.mqsim, os.X_OK):
        parser.error(f"--mqsim: {args.mqsim} is not a program")
    require_tuned_build()
    chosen = args.case or every
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if names := [name for name in chosen if name in CASES]:
            head = ["Case", "Requests per CPU second", "Events each"]
            head += ["Start-up", "Peak"]
            head += ["MQSim's rate", "Its peak", "Ratio"] * bool(args.mqsim)
            print(f"| {' | '.join(head)} |\n{'|-' * len(head)}|")
        for name in names:
            row = rate_row(CASES[name], args.repeats, args.mqsim, work)
            print(f"| {name} | {row}", flush=True)
        if names := [name for name in chosen if name in MORE_DIES]:
            print("\n| Case | Requests per CPU second | Cost of a request |")
            print("|-|-|-|")
        for name in names:
            row = dies_row(CASES[MORE_DIES[name]], args.repeats, work)
            print(f"| {name} | {row}", flush=True)
        if names := [name for name in chosen if name in WHOLE]:
            print(
                "\n| Case | Time | CPU | Peak | Unit writes per CPU second |"
            )
            print("|-|-|-|-|-|")
        for name in names:
            row = whole_row(*WHOLE[name], args.repeats, work)
            print(f"| {name} | {row}", flush=True)


if __name__ == "__main__":
    main()
