"""Every completion and statistic of a thousand runs is the release's."""

import os
import subprocess
import sys

import pytest
from release.fixtures import STORED

from gemflash.paths import PACKAGE, ROOT


@pytest.mark.slow
def test_hash_results_prints_what_the_release_printed():
    ours = subprocess.check_output(
        [sys.executable, ROOT / "util/hash_results.py"],
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        text=True,
    )
    theirs = (STORED / "hashes.txt").read_text()
    assert ours.splitlines() == theirs.splitlines()
