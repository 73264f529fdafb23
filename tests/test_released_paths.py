"""A program written against version 0.1.0 finds all that it imports."""

import gzip
import importlib
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import released_names
from released_names import IN_GEM5, NAMES, missing_from

import gemflash
from gemflash.support.paths import PACKAGE


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
        **options,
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


def test_objects_that_the_release_pickled_load_and_run_as_they_did():
    stored = Path(__file__).with_name("released_objects.pickle.gz")
    found = pickle.loads(gzip.decompress(stored.read_bytes()))
    # The release got this result from this drive and this job and trace.
    drive, load, result = found["drive"], found["load"], found["result"]
    assert isinstance(result, gemflash.Result)
    assert [type(part) for part in load.parts] == [
        gemflash.Job,
        gemflash.Trace,
    ]
    again = drive.run(load.parts)
    assert again.requests.completed == 5 + 2 * 2
    assert again.latency_us == result.latency_us
    assert str(found["results"].failures[0]) == "bs=4k: no room"
    assert found["point"].name == "randwrite:8k:1"
    assert type(found["error"]) is gemflash.InputError


def test_python_runs_a_module_by_its_old_path(tmp_path):
    """A sweep's point, which answers that the order is another build's."""
    (tmp_path / "order.json").write_text('{"model": "0.0"}')
    # The point ends its process group when its input closes.
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "w"):
        done = python(
            *("-m", "gemflash.sweep.point", tmp_path),
            stdin=stdin,
            start_new_session=True,
        )
    assert (done.returncode, done.stderr) == (0, "")
    answer = json.loads((tmp_path / "answer.json").read_text())
    assert "the sweep began with 0.0" in answer["error"]
