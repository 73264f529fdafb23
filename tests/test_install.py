"""A wheel and a git URL both install, and work outside the checkout."""

import json
import os
import subprocess
import sys

import pytest

from gemflash.support.paths import ROOT


@pytest.mark.slow
def test_an_install_from_git_runs_and_carries_the_plug_ins_sources(tmp_path):
    """pip builds a wheel from the last commit, and installs that."""
    env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}

    def run(*words):
        return subprocess.check_output(words, cwd=tmp_path, env=env)

    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "wheel", "-q", "--no-deps", f"git+file://{ROOT}")
    run("venv/bin/pip", "install", "-q", *tmp_path.glob("gemflash-*.whl"))
    result = json.loads(run("venv/bin/gemflash", "run", "--json"))
    assert result["requests"]["completed"] == 100_000
    (package,) = tmp_path.glob("venv/lib/*/site-packages/gemflash")
    for part in (
        "share/src/gemflash/gem5",
        "share/configs/gem5",
        "guest/m5.c",
    ):
        assert (package / part).exists()
