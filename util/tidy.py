"""Runs clang-tidy on every C and C++ file, a process for each core."""

import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pybind11

from gemflash.firmware.build import SDK
from gemflash.launch.binary import find_gem5
from gemflash.support.errors import InputError
from gemflash.support.steps import job_count

ROOT = Path(__file__).resolve().parents[1]
FLAGS = [
    *("-std=c++17", "-Wall", "-Wextra", f"-I{ROOT / 'src'}"),
    *("-isystem", pybind11.get_include()),
    *("-isystem", sysconfig.get_path("include")),
]
FIRMWARE_FLAGS = ["--target=riscv32", "-ffreestanding", f"-I{SDK}"]


def passes(file: Path) -> bool:
    flags = FLAGS if file.suffix == ".cc" else []
    if file.suffix == ".c" and "firmware" in file.relative_to(ROOT).parts:
        flags = FIRMWARE_FLAGS
    done = subprocess.run(
        ["nice", "clang-tidy", "--quiet", file, "--", *flags],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def gem5_passes() -> bool:
    try:
        find_gem5()
    except InputError as error:
        print(f"clang-tidy skips src/gemflash/gem5: {error}")
        return True
    runner = ["nice", sys.executable, str(ROOT / "util/tidy_gem5.py")]
    return subprocess.call(runner) == 0


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]] or [
        file
        for folder in ("src", "tests", "util")
        for pattern in ("*.cc", "*.c")
        for file in sorted((ROOT / folder).rglob(pattern))
        # These need gem5's headers, and tidy_gem5.py finds them.
        if ROOT / "src/gemflash/gem5" not in file.parents
    ]
    with ThreadPoolExecutor(job_count()) as pool:
        failures = list(pool.map(passes, files)).count(False)
    print(f"clang-tidy: {failures} of {len(files)} files have findings")
    return int(not (sys.argv[1:] or gem5_passes()) or failures > 0)


if __name__ == "__main__":
    sys.exit(main())
