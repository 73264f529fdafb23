"""A wheel and a git URL both install, and work outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from extensions import DRIVE, EXERCISING, JOBS, options
from linux_guests import TINY

from gemflash.extension.kinds import KINDS
from gemflash.support.paths import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """pip builds a wheel from the last commit, and installs that."""
    home = tmp_path_factory.mktemp("home")
    run(home, sys.executable, "-m", "venv", "venv")
    run(home, "venv/bin/pip", "wheel", "-q", "--no-deps", f"git+file://{ROOT}")
    run(home, "venv/bin/pip", "install", "-q", *home.glob("gemflash-*.whl"))
    return home


def run(folder, *words):
    env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    return subprocess.check_output(words, cwd=folder, env=env)


def result(home, command, *words):
    return json.loads(
        run(home, "venv/bin/gemflash", command, "--json", *words)
    )


def test_an_install_from_git_runs_and_carries_the_plug_ins_sources(home):
    assert result(home, "run")["requests"]["completed"] == 100_000
    (package,) = home.glob("venv/lib/*/site-packages/gemflash")
    for part in (
        "share/src/gemflash/gem5",
        "share/configs/gem5",
        "guest/m5.c",
    ):
        assert (package / part).exists()


@pytest.mark.parametrize("kind", KINDS)
def test_it_goes_from_new_to_a_changed_result(home, kind):
    name = f"my-{kind}"
    run(home, "venv/bin/gemflash", "new", kind, name)
    assert result(home, "check", name)["failure"] is None
    (home / "jobs.fio").write_text(JOBS)
    plain = ["--drive=reference", "--job=jobs.fio"]
    plain += options(DRIVE | EXERCISING[kind])
    mine = [f"--extension={name}", f"--set={KINDS[kind].keys[0]}={name}"]
    before, after = (result(home, "run", *plain, *more) for more in ([], mine))
    assert after["latency_us"] != before["latency_us"]


def test_and_under_linux(home):
    if not (os.environ.get("GEM5") or shutil.which("gem5.opt")):
        pytest.skip("no gem5: set GEM5, or put gem5.opt on PATH")
    run(home, "venv/bin/gemflash", "new", "victim", "guest")
    mine = ["--extension=guest", "--set=ftl.gc=guest", "--set=guest.d=1"]
    load = "dd if=/dev/zero of=/dev/nvme0n1 bs=64k count=40 oflag=direct"
    before, after = (
        result(home, "linux", *TINY, *more, "--", load) for more in ([], mine)
    )
    assert after["waf"] > before["waf"]
