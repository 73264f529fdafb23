"""A user's own files work as docs/policies.md says, in the tree or not."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gemflash import Drive, Job
from gemflash.support.paths import MODEL, ROOT

# The C++ of docs/policies.md in release 0.1.0. Never edit it.
RELEASED_POLICY = Path(__file__).with_name("released_policy.cc.txt")


def block(language):
    page = (ROOT / "docs/policies.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def page_command():
    return shlex.split(block("sh").replace("\\\n", ""))[1:]


class Checkout:
    """A copy of ours with its objects, so that only new files compile."""

    def __init__(self, root):
        self.root = root
        self.kind = (ROOT / "build/kind.txt").read_text()
        objects = ("build/bindings", f"build/{self.kind}")
        for name in ("src", "configs", "util", *objects):
            shutil.copytree(ROOT / name, root / name)
        for name in ("SConstruct", ".sconsign.dblite"):
            shutil.copy(ROOT / name, root)

    def add(self, name, text):
        file = self.root / "src/gemflash" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)

    def compile(self):
        tune = {"GEMFLASH_TUNE": "0" if self.kind == "quick" else "1"}
        subprocess.run(
            [sys.executable, "-m", "SCons", "-s"],
            cwd=self.root,
            env=os.environ | tune,
            check=True,
        )

    def waf(self, *more):
        """Runs the page's command with no extension, and `more` options."""
        words = page_command()
        del words[words.index("--extension") : words.index("--extension") + 2]
        output = subprocess.check_output(
            [sys.executable, "-m", "gemflash", *words, *more, "--json"],
            env=os.environ | {"PYTHONPATH": str(self.root / "src/python")},
        )
        return json.loads(output)["waf"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def waf_in_python():
    def rested(candidates):
        scores = [one.valid + 2 * one.erases for one in candidates]
        return scores.index(min(scores))

    small = {"geometry.channels": 1, "geometry.blocks": 64}
    small |= {"geometry.pages": 32}
    job = Job(rw="randwrite", bs="8k", requests=50_000)
    return Drive("reference", small, victim_policy=rested).run(job).waf


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("rested.cc", block("cpp")),
        ("policy.py", block("python")),
        ("rested.cc", RELEASED_POLICY.read_text()),
    ],
    ids=["C++", "Python", "as released"],
)
def test_the_policy_is_the_same_in_each_form(
    file, code, waf_in_python, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("rested").mkdir()
    Path("rested", file).write_text(code)
    _, output, errors = command(*page_command(), "--json")
    assert json.loads(output)["waf"] == waf_in_python, errors


def test_the_released_policy_still_works_in_the_tree(checkout, waf_in_python):
    checkout.add("ftl/policies/rested.cc", RELEASED_POLICY.read_text())
    checkout.compile()
    assert checkout.waf() == waf_in_python
    heavier = checkout.waf("--set", "ftl.rested.weight=50")
    assert heavier != pytest.approx(waf_in_python)


def test_a_new_file_may_lie_anywhere_and_repeat_our_private_names(checkout):
    ours = (MODEL / "ftl/policies/greedy.cc").read_text()
    folders = {"beside": "ftl/policies", "hot": "ftl", "apart": "ftl/mine"}
    for name, folder in folders.items():
        copy = ours.replace('"greedy"', f'"{name}"')
        checkout.add(f"{folder}/{name}.cc", copy)
    checkout.compile()
    greedy = checkout.waf("--set", "ftl.gc=greedy")
    for name in folders:
        assert checkout.waf("--set", f"ftl.gc={name}") == greedy
