"""Makes the bundles in stored/. Run it under the release, commit 1f831b3:

    PYTHONPATH=RELEASE/src/python:RELEASE/tests python make.py BUNDLE...

So it and the modules that it loads may import only what the release has.
"""

import contextlib
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from gemflash.paths import ROOT

RELEASE = "1f831b3"
# Each of these modules has store(folder), which gives the bundle's record.
MAKERS = {
    "drives": "drive_cases",
    "nvme": "nvme_states",
    "documents": "documents",
    "fronts": "front_states",
}


def main(bundles):
    commit = subprocess.check_output(
        ["git", "-C", ROOT, "rev-parse", "HEAD"], text=True
    )
    if not commit.startswith(RELEASE):
        sys.exit(f"{ROOT} is not the release; check out {RELEASE} there")
    if not bundles or set(bundles) - set(MAKERS):
        sys.exit(f"name some of these bundles: {', '.join(MAKERS)}")
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    fixtures = importlib.import_module("release.fixtures")
    for bundle in bundles:
        maker = importlib.import_module(f"release.{MAKERS[bundle]}")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            fixtures.pack(bundle, Path(folder), maker.store(Path()))


if __name__ == "__main__":
    main(sys.argv[1:])
