"""The code of docs/policies.md, as it stands on the page."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from gemflash.support.paths import ROOT


def block(language):
    page = (ROOT / "docs/policies.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_policy_is_the_same_in_python_and_as_one_file(tmp_path):
    trial = {}
    exec(block("python"), trial)

    # A copy of the checkout with its objects, so that only one file compiles.
    for name in ("src", "configs", "util", "build"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("SConstruct", ".sconsign.dblite"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "src/gemflash/ftl/policies/rested.cc").write_text(block("cpp"))
    subprocess.run(
        [sys.executable, "-m", "SCons", "-s"], cwd=tmp_path, check=True
    )

    def waf(*more):
        words = shlex.split(block("sh").replace("\\\n", ""))[1:]
        output = subprocess.check_output(
            [sys.executable, "-m", "gemflash", *words, *more, "--json"],
            env=os.environ | {"PYTHONPATH": str(tmp_path / "src/python")},
        )
        return json.loads(output)["waf"]

    assert waf() == trial["result"].waf
    assert waf("--set", "ftl.rested.weight=50") != pytest.approx(waf())
