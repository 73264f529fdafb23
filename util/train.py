"""Exercises an instrumented build, so that the compiler sees what is hot.

SConstruct runs this with that build's extension, and only the standard
library is at hand.
"""

import importlib.util
import sys
from pathlib import Path

SMALL = {
    "geometry.channels": 2,
    "geometry.ways": 2,
    "geometry.blocks": 64,
    "geometry.pages": 96,
    "ftl.over_provisioning": 0.25,
}
# The default drive's dies, and about its write amplification.
STRIPES = {
    "geometry.blocks": 128,
    "geometry.pages": 48,
    "ftl.over_provisioning": 0.1,
}
# Preset, changes, starting state, rw, bs and requests.
RUNS = [
    ("reference", {}, "fill", "randread", "8k", 60_000),
    ("reference", {}, "fill", "randwrite", "8k", 50_000),
    ("reference", {}, "fill", "read", "128k", 5000),
    ("reference", SMALL, "steady", "randwrite", "8k", 40_000),
    ("reference", {"channel.status": "ics"}, "fill", "randrw", "8k", 5000),
    ("reference", {"channel.status": "wocs"}, "fill", "randrw", "8k", 5000),
    ("tlc-nvme", {}, "fill", "randread", "4k", 50_000),
    ("tlc-nvme", SMALL, "steady", "randrw", "4k", 10_000),
    ("tlc-nvme", STRIPES, "steady", "randwrite", "4k", 20_000),
]


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src/python"))
    spec = importlib.util.spec_from_file_location(
        "gemflash._core", sys.argv[1]
    )
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    from gemflash import Drive, Job

    for preset, changes, start, rw, bs, requests in RUNS:
        drive = Drive(preset, changes, precondition=start)
        drive.run(Job(rw=rw, bs=bs, iodepth=32, requests=requests))
    # As a trace is: timed, and of several sizes.
    sizes = "8k/80:16k/10:32k/10"
    Drive("reference").run(
        Job(
            rw="randrw",
            bssplit=sizes,
            rate_iops=20_000,
            iodepth=999,
            requests=40_000,
        )
    )


if __name__ == "__main__":
    main()
