"""Times a whole `gemflash sweep` on one core, and on two.

Run it on an idle machine. Exits 1 if two cores miss their target.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

from bench_process import require_tuned_build

TARGET = 1.8


def measure(cores: list[int], points: int, requests: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began, before = time.monotonic(), os.times()
        subprocess.run(
            [
                *(sys.executable, "-m", "gemflash", "sweep"),
                *(f"--seeds={points}", f"--requests={requests}"),
                *("--drive=reference", f"--outdir={folder}"),
            ],
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
            capture_output=True,
            check=True,
        )
        wall, after = time.monotonic() - began, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{len(cores)} core(s): {wall:.1f} s, {cpu:.1f} CPU s")
    return wall


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=8)
    parser.add_argument(
        "--requests", type=int, default=8_000_000, help="in each point"
    )
    args = parser.parse_args()
    require_tuned_build()
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        parser.error("this needs two cores")
    one, two = (measure(cores[:n], args.points, args.requests) for n in (1, 2))
    print(f"A point takes {one / args.points:.1f} s")
    print(f"Two cores give {one / two:.2f} times one (target: {TARGET})")
    return 0 if one / two >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
