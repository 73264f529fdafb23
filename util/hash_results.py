"""Prints a hash of every completion and statistic of many varied runs.

A change that is meant only to save time must leave its output the same:

    python util/hash_results.py > before.txt
"""

import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from gemflash import Drive, Job
from gemflash.support.native import core

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
small_drives = import_module("small_drives")
as_version_1 = import_module("release.fixtures").as_version_1

PRESETS = ("reference", "tlc-nvme", "qlc-nvme", "ics", "ssdexplorer-table2")
LOADS = (("randread", "8k"), ("read", "128k"), ("randrw", "4k"))
CACHED = ("read", "program")
RANDOM_DRIVES = 1000
# The release's hashes are kept, so its presets and statistics are used.
AS_RELEASED = {
    "ftl.stripe_dies": 1,
    "ftl.pacing": "none",
    "channel.share_senses": False,
    "buffer.read_ahead": 0,
    "buffer.read_streams": 0,
    "firmware.trim_latency": 0,
    "firmware.trim_time": 0,
}
LATER_STATISTICS = re.compile(
    r"steps\.|\.(pacing|shared_senses|backlog_units|parity_units|rebuilt_reads"
    "|time_outside|dead_die_operations|longest_stall|map_link_reads"
    "|map_link_writes)$"
)


def runs() -> Iterator[tuple[str, Drive, list[Job]]]:
    for preset in PRESETS:
        for rw, bs in (*LOADS, ("randwrite", "8k")):
            job = Job(rw=rw, bs=bs, iodepth=32, requests=10_000)
            yield f"{preset} {rw}", Drive(preset, AS_RELEASED), [job]
    for seed in range(RANDOM_DRIVES):
        rng = Random(seed)
        settings = small_drives.random_settings(rng, failures=seed % 4 == 0)
        if seed % 3 == 0:
            settings |= small_drives.random_hardware(rng, settings)
        if seed >= RANDOM_DRIVES // 2:
            settings |= small_drives.round_times(rng)
        if seed % 2:
            settings |= {f"channel.cache_{op}": False for op in CACHED}
        drive = Drive(
            "reference",
            settings,
            precondition=rng.choice(["empty", "fill", "steady"]),
            seed=seed,
            verify=seed % 5 == 0,
        )
        yield f"random {seed}", drive, small_drives.mixed_jobs(rng, 1500)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def statistics_of(
    drive: Drive, jobs: list[Job], limit: int | None, log: Path
) -> Any:
    """Unlike a result's, with the collection after the last request."""
    model = core.Drive(
        drive.settings, drive.seed, drive.precondition, drive.verify
    )
    player = core.Player(model, str(log))
    for job in jobs:
        player.add_job(job.settings, drive.seed)
    player.start(limit or 0, 0, "0")
    while player.run(10**6):
        pass
    model.finish()
    player.finish()
    readings = model.readings()
    stats = drive.result_from(readings).to_dict()["stats"]
    for name in filter(LATER_STATISTICS.search, readings):
        forget(stats, name)
    return stats


def forget(stats: Any, name: str) -> None:
    first, _, rest = name.partition(".")
    if channel := re.fullmatch(r"channel(\d+)", first):
        forget(stats["channels"][int(channel[1])], rest)
    elif rest and first != "steps":
        forget(stats[first], rest)
    else:
        stats.pop(first, None)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        for name, drive, jobs in runs():
            limit = 1500 if len(jobs) > 1 else None
            stats = statistics_of(drive, jobs, limit, log)
            # Saving events is one way to save time.
            del stats["host"]["events"]
            counts = json.dumps(stats, sort_keys=True).encode()
            print(name, digest(as_version_1(log.read_bytes())), digest(counts))


if __name__ == "__main__":
    main()
