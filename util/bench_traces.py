"""Measures how fast `gemflash trace` reads MSR lines, and in what memory.

The lines go through a pipe, so no large file is needed:

    python util/bench_traces.py 10e6 100e6
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator

from bench_process import require_tuned_build

_BLOCK_LINES = 100_000
_MARK = b"TTTTTTTTT"


def _blocks(count: int) -> Iterator[bytes]:
    """Lines like MSR's own, with times that keep rising."""
    draw = random.Random(1)
    block = b"".join(
        b"%s%09d,web,0,%s,%d,%d,%d\n"
        % (
            *(_MARK, line * 10_000, draw.choice([b"Read", b"Write"])),
            *(draw.randrange(2**25) * 512, 512 << draw.randrange(8)),
            draw.randrange(200, 90_000),
        )
        for line in range(_BLOCK_LINES)
    )
    for index in range(count):
        yield block.replace(_MARK, b"%d" % (128166385 + index))


def measure(lines: int) -> tuple[float, float]:
    """The reader's CPU seconds, start-up included, and its peak in MiB."""
    command = [sys.executable, "-m", "gemflash", "trace", "--json", "-"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as reader:
        assert reader.stdin and reader.stdout
        reader.stdin.writelines(_blocks(lines // _BLOCK_LINES))
        reader.stdin.close()
        read = json.load(reader.stdout)["requests"]
        usage = os.wait4(reader.pid, 0)[2]
    if read != lines:
        sys.exit(f"{read:,} of {lines:,} lines were read")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=float, nargs="*", default=[10e6, 100e6])
    args = parser.parse_args()
    require_tuned_build()
    for wanted in args.lines:
        lines = max(int(wanted) // _BLOCK_LINES, 1) * _BLOCK_LINES
        seconds, mebibytes = measure(lines)
        print(
            f"{lines:>13,} lines: {lines / seconds / 1e6:.2f} million a CPU "
            f"second, {mebibytes:.0f} MiB at the peak"
        )


if __name__ == "__main__":
    main()
