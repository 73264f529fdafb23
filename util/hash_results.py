"""Prints a hash of every completion and statistic of many varied runs.

A change that is meant only to save time must leave its output the same:

    python util/hash_results.py > before.txt
"""

import hashlib
import json
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from random import Random

from gemflash import Drive, Job

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
small_drives = import_module("small_drives")

PRESETS = ("reference", "tlc-nvme", "qlc-nvme", "ics", "ssdexplorer-table2")
LOADS = (("randread", "8k"), ("read", "128k"), ("randrw", "4k"))
CACHED = ("read", "program")
RANDOM_DRIVES = 1000


def runs() -> Iterator[tuple[str, Drive, list[Job]]]:
    for preset in PRESETS:
        for rw, bs in (*LOADS, ("randwrite", "8k")):
            job = Job(rw=rw, bs=bs, iodepth=32, requests=10_000)
            yield f"{preset} {rw}", Drive(preset), [job]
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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        for name, drive, jobs in runs():
            limit = 1500 if len(jobs) > 1 else None
            stats = drive.run(jobs, requests=limit, log=log).to_dict()["stats"]
            # Saving events is one way to save time.
            del stats["host"]["events"]
            counts = json.dumps(stats, sort_keys=True).encode()
            print(name, digest(log.read_bytes()), digest(counts))


if __name__ == "__main__":
    main()
