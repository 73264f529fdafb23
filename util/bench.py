"""Measures how fast the standalone simulator runs. See docs/performance.md.

Each figure is a median over fresh processes. Start-up is a run of one
request, and its CPU time is taken off the others.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from typing import NamedTuple

REFERENCE = "--drive reference --bs 8k --iodepth 32"
SMALL = (
    "--set geometry.channels=2 --set geometry.ways=2 --set geometry.blocks=256"
    " --set geometry.pages=64 --set ftl.over_provisioning=0.25"
)
ICS = "--drive ics --rw randread --bs 4k --iodepth 128 --set channel.status="
MIXED = "--rw randrw --set channel.status="
# Options, and requests.
CASES = {
    "random-read": (f"{REFERENCE} --rw randread", 2_000_000),
    "random-write": (f"{REFERENCE} --rw randwrite", 1_000_000),
    "sequential-read": (f"{REFERENCE} --rw read --bs 128k", 200_000),
    "steady-write": (
        f"{REFERENCE} {SMALL} --rw randwrite --precondition steady",
        500_000,
    ),
    "default-drive": ("--rw randread --bs 4k --iodepth 32", 1_000_000),
    **{f"read-{s}": (ICS + s, 1_000_000) for s in ("ideal", "wocs", "ics")},
    **{
        f"mixed-{s}": (f"{REFERENCE} {MIXED}{s}", 1_000_000)
        for s in ("ideal", "wocs", "ics")
    },
}


class Sample(NamedTuple):
    cpu_seconds: float
    peak_mib: float
    events: float


def sample(options: str, requests: int) -> Sample:
    command = [sys.executable, "-m", "gemflash", "run", *options.split()]
    command += ["--json", "--requests", str(requests)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this failed: {' '.join(command)}")
    events = json.loads(output)["stats"]["host"]["events"]
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Sample(cpu_seconds, usage.ru_maxrss / 1024, events / requests)


def median(options: str, requests: int, repeats: int) -> Sample:
    samples = [sample(options, requests) for _ in range(repeats)]
    return Sample(*map(statistics.median, zip(*samples, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=list(CASES))
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print("| Case | Requests per CPU second | Events each | Start-up | Peak |")
    print("|-|-|-|-|-|")
    for name in args.case or CASES:
        options, requests = CASES[name]
        start = median(options, 1, args.repeats)
        run = median(options, requests, args.repeats)
        rate = requests / (run.cpu_seconds - start.cpu_seconds)
        print(
            f"| {name} | {round(rate, -3):,.0f} | {run.events:.1f} "
            f"| {start.cpu_seconds:.2f} s | {run.peak_mib:.0f} MiB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
