"""A program written against version 0.1.0 finds all that it imports."""

import importlib
import os
import subprocess
import sys

import pytest
import released_names
from released_names import IN_GEM5, NAMES, missing_from

import gemflash
from gemflash.support.paths import PACKAGE


def python(*arguments):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
    )


def test_every_module_has_every_name():
    outside = [name for name in NAMES if not name.startswith("gemflash.gem5")]
    assert len(outside) > 130
    missing = {module: missing_from(module) for module in outside}
    assert {module: names for module, names in missing.items() if names} == {}


def test_those_that_ran_inside_gem5_need_only_the_standard_library():
    # -S hides every installed package.
    done = python("-S", released_names.__file__)
    assert (done.stdout, done.stderr) == (f"{len(IN_GEM5)} modules\n", "")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("errors", "support.errors"),
        ("sweep", "studies.sweep"),
        ("sweep.plan", "studies.sweep.plan"),
        ("workload.trace", "workload.traces.trace"),
    ],
)
def test_an_old_path_gives_the_module_itself_and_no_copy(old, new):
    module = importlib.import_module(f"gemflash.{old}")
    assert module is importlib.import_module(f"gemflash.{new}")
    assert module.__name__ == module.__spec__.name == f"gemflash.{new}"


def test_a_module_that_moved_is_still_an_attribute_of_its_package():
    done = python(
        "-c",
        "import gemflash.workload\n"
        "from gemflash import config\n"
        "print(config.FORMAT, gemflash.workload.job.DEFAULT_REQUESTS)\n"
        "print(gemflash.errors.InputError is gemflash.InputError)",
    )
    assert (done.stdout, done.stderr) == ("1 100000\nTrue\n", "")


def test_a_name_that_never_was_is_still_an_error():
    assert not hasattr(gemflash, "sweeps")
    with pytest.raises(ModuleNotFoundError, match=r"gemflash\.sweep\.plans"):
        importlib.import_module("gemflash.sweep.plans")
