import json
import os
import shutil
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import pytest

from gemflash.guest.isa import ISAS
from gemflash.guest.tools import default_tools
from gemflash.launch.binary import find_gem5
from gemflash.launch.linux import doubts
from gemflash.support.paths import PACKAGE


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


@pytest.fixture(scope="session")
def needs_isa(needs_gem5):
    def check(isa):
        if not getattr(find_gem5(), f"has_{isa}"):
            pytest.skip(f"this gem5 was built without {isa}")

    return check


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


@pytest.fixture(scope="session")
def boot(needs_gem5, gemflash, tmp_path_factory):
    """Runs `gemflash linux`, and demands a status and clean logs."""

    def run(command, *options, status=0, log=True):
        folder = tmp_path_factory.mktemp("m5out")
        done = gemflash(
            *("linux", "--json", "--verify", "--outdir", folder, *options),
            *(("--log", folder / "requests.csv") if log else ()),
            *(("--", command) if command else ()),
        )
        assert done.returncode == status, done.stderr
        assert doubts(folder) == []
        output = folder / "guest.out"
        return SimpleNamespace(
            folder=folder,
            stderr=done.stderr,
            output=output.read_text() if output.exists() else "",
            result=json.loads(done.stdout) if done.stdout else None,
        )

    return run


@pytest.fixture(scope="session")
def disk_for(needs_gem5, tmp_path_factory):
    """A root image of the guest's tools, with an init that reads the drive.

    Before that, it runs the command in the kernel argument `first`.
    """
    mke2fs = shutil.which("mke2fs") or shutil.which("/sbin/mke2fs")
    if not mke2fs:
        pytest.skip("no mke2fs: install e2fsprogs")

    def make(isa):
        folder = tmp_path_factory.mktemp("disk")
        tools = default_tools(ISAS[isa])
        tree = shutil.copytree(tools, folder / "tree", symlinks=True)
        (tree / "dev").mkdir()
        (tree / "mark").write_text("my own disk\n")
        (tree / "bin/init").unlink(missing_ok=True)
        (tree / "bin/init").write_text(
            "#!/bin/sh\nmount -t devtmpfs dev /dev; $first; m5 resetstats\n"
            "dd if=/dev/nvme0n1 of=/dev/null bs=8k count=37 iflag=direct\n"
            "m5 exit"
        )
        (tree / "bin/init").chmod(0o755)
        image = folder / "root.img"
        subprocess.run([mke2fs, "-q", "-d", tree, image, "32M"], check=True)
        return image

    return make


@pytest.fixture(scope="session")
def disk(disk_for):
    return disk_for("x86")
