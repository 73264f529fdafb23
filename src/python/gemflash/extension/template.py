"""Makes a folder from which a user's own extension can grow."""

import re
from pathlib import Path

from ..settings.schema import declared_in
from ..support.compiling import make_new_folder
from ..support.errors import InputError
from ..support.paths import INCLUDE, MODEL
from .kinds import KINDS

_PREFACE = """\
// The extension {name}. It starts as a copy of {shipped}, for you to change.
//
//     gemflash check {name}
//     gemflash run --extension {name} --set {key}={name}
//
// What it can see and choose is in gemflash/{header}.

"""
_IN_PYTHON = '''\
"""The extension {name}: gemflash run --extension {name} --set ftl.gc={name}"""

from gemflash.extension import Counter, Setting, VictimPolicy


class Aged(VictimPolicy, name="{name}"):
    """The emptiest group, but an older one may hold somewhat more."""

    weight = Setting(
        "{section}.weight", 0.1, "The share of a group that age is worth", 0, 1
    )
    not_emptiest = Counter("Victims that were not the emptiest")

    def choose(self, candidates):
        oldest = max(one.age for one in candidates) + 1
        scores = [
            one.valid / one.capacity - self.weight * one.age / oldest
            for one in candidates
        ]
        best = scores.index(min(scores))
        if candidates[best].valid > min(one.valid for one in candidates):
            self.not_emptiest += 1
        return best
'''
_TEST = '''\
"""Runs gemflash's conformance suite on this extension: pytest {file}"""

from pathlib import Path

import pytest

from gemflash.studies import conformance


@pytest.mark.parametrize(
    "trial", conformance.extension_trials(Path(__file__).parent), ids=str
)
def test_conforms(trial):
    if refusal := trial.run():
        pytest.skip(refusal)
'''


def new(kind: str, folder: Path, *, python: bool = False) -> Path:
    """Returns the file to change. It registers under the folder's name."""
    from ..support.native import core

    name = folder.name
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise InputError(
            f"{folder}: settings will name it, so use letters, digits, - and "
            "_, from a letter on"
        )
    if name in core.policies()[kind]:
        raise InputError(
            f"{folder}: the one that ships has that name; choose another"
        )
    if python and kind != "victim":
        raise InputError(
            f"--python: a policy for {kind} is called for every request, so "
            "it must be in C++; only victim can be in Python"
        )
    section = name.replace("-", "_")
    # A module of a test's name would not be loaded.
    file = folder / ("policy.py" if python else f"{section}.cc")
    text = (
        _IN_PYTHON.format(name=name, section=section)
        if python
        else _renamed(kind, name, section)
    )
    make_new_folder(folder)
    file.write_text(text)
    test = f"test_{section}.py"
    (folder / test).write_text(_TEST.format(file=test))
    if not python:
        # With this, an editor's language server finds our headers.
        flags = f"-xc++\n-std=c++17\n-I{INCLUDE}\n"
        (folder / "compile_flags.txt").write_text(flags)
    return file


def _renamed(kind: str, name: str, section: str) -> str:
    """The example that ships, with its name and its settings' keys changed."""
    keys, example, header = KINDS[kind]
    text = (MODEL / example).read_text()
    [shipped] = re.findall(r'::add<\w+>\("(.+?)"\)', text)
    text = text.replace(f'>("{shipped}")', f'>("{name}")')
    for setting in declared_in(MODEL / example):
        own = setting.key.rpartition(".")[2]
        text = text.replace(f'"{setting.key}"', f'"{section}.{own}"')
    preface = _PREFACE.format(
        name=name, shipped=shipped, key=keys[0], header=header
    )
    return preface + text
