"""Runs random drives with every feature under the oracle, for long.

    .venv/bin/python tests/soak.py --requests 1000000000

A seed gives one drive and its jobs. `--first SEED --requests 1` repeats it.
"""

import argparse
import itertools
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from controller.test_any_controller import with_limits
from drive.test_checkpoints import native, restored, start
from small_drives import (
    each_ftl,
    maybe_striped,
    mixed_jobs,
    placed_jobs,
    random_firmware_drive,
    random_handles,
    random_hardware,
    random_settings,
    random_stripes,
    round_times,
)
from tabulate import tabulate
from zoned_drives import random_zoned_drive, zoned_jobs

from gemflash import Drive

# Between two legs the drive is drained, saved, and restored as a new one.
LEGS = 4
# A leg ends at either limit, so that no costly drive takes most of the time.
LEG_REQUESTS = 100_000
LEG_EVENTS = 400_000
SIZES = "512/70:1536/15:4k/13:9k/2"
HANG_S = 600
LARGEST_REQUEST = 9 * 1024
ENDLESS = 10**9


def started(rng, settings):
    if Drive("reference", settings).capacity < LARGEST_REQUEST:
        settings["geometry.blocks"] *= 3
    return Drive(
        "reference",
        settings,
        precondition=rng.choice(["empty", "fill", "steady"]),
        seed=rng.getrandbits(32),
        verify=True,
    )


def parts(rng, failures):
    drive = random_settings(rng, failures=failures)
    if rng.random() < 0.5:
        drive |= random_hardware(rng, drive)
    return drive


def built_in(rng, failures, ftl=()):
    seed = rng.getrandbits(32)
    drive = parts(rng, failures) | dict(ftl)
    if not ftl and "ecc.type" not in drive and rng.random() < 0.3:
        drive |= {"buffer.read_by_sector": True, "ftl.map_caching": "entries"}
    drive = maybe_striped(seed, drive, ftl)
    if "dram.type" in drive:
        drive = with_limits(seed, drive)
    if rng.random() < 0.2:
        drive |= round_times(rng)
    return started(rng, drive), mixed_jobs(rng, ENDLESS, SIZES)


def other_ftl(rng, failures):
    return built_in(rng, failures, rng.choice(each_ftl()[1:]))


def placement(rng, failures):
    drive = parts(rng, failures)
    drive |= random_stripes(rng, drive, failures=failures)
    drive |= random_handles(rng, drive)
    return started(rng, drive), placed_jobs(rng, ENDLESS, SIZES)


def zones(rng, failures):
    drive = random_zoned_drive(rng, failures=failures)
    return drive, zoned_jobs(rng, drive, ENDLESS)


def firmware(rng, failures):
    drive = random_firmware_drive(rng, failures=failures, by_workload=False)
    return drive, mixed_jobs(rng, ENDLESS, SIZES)


KINDS = [built_in] * 12 + [placement] * 3 + [zones] * 3 + [other_ftl, firmware]


def run_leg(model, jobs):
    player = start(model, jobs, LEG_REQUESTS)
    player.run(LEG_EVENTS)
    player.stop()
    model.drain()
    readings = Counter(model.readings())
    assert readings["host.completed"] == readings["host.submitted"], "lost"
    return readings


def soak(seed, folder):
    """Gives the kind of drive and its counts. A fault raises."""
    rng = Random(f"soak {seed}")
    kind, failures = KINDS[seed % len(KINDS)], rng.random() < 0.2
    drive, jobs = kind(rng, failures)
    model = native(drive)
    counts = Counter(drives=1)
    for leg in range(LEGS):
        if leg:
            model = restored(model, drive, folder)
            model.reset_stats()
            model.resume()
        seen = run_leg(model, jobs)
        failed = int(seen["host.failed"])
        counts["served"] += int(seen["host.completed"]) - failed
        counts["reads"] += int(seen["host.reads"])
        counts["collections"] += int(seen["ftl.collections"])
        counts["failed"] += failed
        # What collection could not read in one leg stays lost in the next.
        failures |= seen["ecc.uncorrectable_reads"] > 0
        if failed:
            assert failures, "requests failed on a healthy drive"
            break
    return kind.__name__, counts


def attempt(seed):
    """In a process of its own, so that a crash or a hang names its seed."""
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, None, signal.alarm, [HANG_S]) as alone,
        ):
            return alone.submit(soak, seed, Path(folder)).result()
    except Exception as error:
        print(f"seed {seed}: {error!r}", flush=True)
        return KINDS[seed % len(KINDS)].__name__, Counter(drives=1, faults=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=10**7)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--processes", type=int)
    args = parser.parse_args()
    kinds, total = {}, Counter()
    seeds = itertools.count(args.first)
    with ProcessPoolExecutor(args.processes) as pool:
        while total["served"] < args.requests:
            batch = itertools.islice(seeds, min(200, args.requests))
            for kind, counts in pool.map(attempt, batch):
                kinds.setdefault(kind, Counter()).update(counts)
                total.update(counts)
            print(f"{total['served']:,} served", file=sys.stderr, flush=True)
            if total["faults"] == total["drives"]:
                break
    columns = ["drives", "served", "reads", "collections", "failed", "faults"]
    rows = [
        [kind, *(counts[column] for column in columns)]
        for kind, counts in [*sorted(kinds.items()), ("all", total)]
    ]
    print(tabulate(rows, ["", *columns], intfmt=","))
    return bool(total["faults"])


if __name__ == "__main__":
    sys.exit(main())
