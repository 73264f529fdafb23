"""Times `gemflash linux` with and without its boot, or the plug-in's build.

Other arguments go to `gemflash linux`. Exits 1 if a time misses its target.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src/python"
sys.path.insert(0, str(SOURCES))

from gemflash.guest.kernel import default_kernel  # noqa: E402
from gemflash.guest.tools import default_tools  # noqa: E402
from gemflash.launch.binary import find_gem5  # noqa: E402
from gemflash.launch.plugin import environment  # noqa: E402

BOOT_TARGET_S = 120
RESTORE_TARGET_S = 10
PLUGIN_TARGET_S = 180


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(title: str, target: int, arguments: list[str], **env: str) -> bool:
    began, cpu_began = time.monotonic(), cpu_seconds()
    subprocess.run(
        [sys.executable, "-m", "gemflash", *arguments],
        env={**os.environ, "PYTHONPATH": str(SOURCES), **env},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    wall, cpu = time.monotonic() - began, cpu_seconds() - cpu_began
    print(f"{title}: {wall:.0f} s, {cpu:.0f} CPU s (target: {target} s)")
    return wall <= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--plugin", action="store_true")
    args, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.plugin:
            met = measure(
                "Compiling the plug-in",
                PLUGIN_TARGET_S,
                ["gem5", "-d", folder, "-c", "import gemflash.gem5"],
                GEMFLASH_CACHE=folder,
            )
        else:
            # What is made once is not part of a boot.
            environment(find_gem5())
            default_kernel()
            default_tools()
            true = [*others, "--", "true"]
            met = measure(
                "Booting and running `true`",
                BOOT_TARGET_S,
                ["linux", "--fresh-boot", *true],
            )
            measure("Filling the cache", BOOT_TARGET_S, ["linux", *true])
            met &= measure(
                "Restoring and running `true`",
                RESTORE_TARGET_S,
                ["linux", *true],
            )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
