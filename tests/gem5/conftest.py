import os
import shutil
import subprocess
import sys
import textwrap

import pytest

from gemflash.paths import PACKAGE


@pytest.fixture(scope="session")
def gemflash():
    """Runs the command as a user does."""

    def run(*arguments, **env):
        return subprocess.run(
            [sys.executable, "-m", "gemflash", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(PACKAGE.parent), **env},
            capture_output=True,
            text=True,
            errors="replace",
        )

    return run


@pytest.fixture(scope="session")
def needs_gem5():
    if not (os.environ.get("GEM5") or shutil.which("gem5.opt")):
        pytest.skip("no gem5: set GEM5, or put gem5.opt on PATH")


@pytest.fixture
def in_gem5(needs_gem5, gemflash, tmp_path):
    """Runs a script in gem5, whose output folder is tmp_path."""

    def run(body, *options, check=True):
        script = tmp_path / "script.py"
        script.write_text(
            "import json, m5\nfrom m5.objects import Root\n"
            "from gemflash.gem5 import *\nroot = Root(full_system=False)\n"
            + textwrap.dedent(body)
        )
        done = gemflash("gem5", "-q", "-d", tmp_path, *options, script)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def read_stats():
    """The last dump in a folder's stats.txt."""

    def read(folder):
        dump = (folder / "stats.txt").read_text().split("Begin Sim")[-1]
        rows = [line.split() for line in dump.splitlines() if "#" in line]
        return {row[0]: row[1] for row in rows}

    return read
