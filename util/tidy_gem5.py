"""Runs clang-tidy on the files that include gem5, against the gem5 in GEM5.

With --flags, prints the compiler flags that they need instead.
"""

import argparse
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src/python"))

from gemflash.launch.binary import find_gem5
from gemflash.launch.plugin import adapter_flags
from gemflash.launch.sources import adapter_sources
from gemflash.support.errors import InputError, RunError
from gemflash.support.steps import job_count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flags", action="store_true")
    parser.add_argument("files", nargs="*", default=adapter_sources())
    args = parser.parse_args()
    try:
        flags = adapter_flags(find_gem5())
    except (InputError, RunError) as error:
        parser.error(str(error))
    if args.flags:
        print(shlex.join(flags))
        return 0

    def tidy(file: Path) -> int:
        return subprocess.call(["clang-tidy", "--quiet", file, "--", *flags])

    with ThreadPoolExecutor(job_count()) as pool:
        return int(any(list(pool.map(tidy, args.files))))


if __name__ == "__main__":
    sys.exit(main())
