"""The plumbing that the commands share: sizes, tables and start-up."""

import os
import subprocess
import sys

import pytest

from gemflash import InputError
from gemflash.launch.arguments import memory_size
from gemflash.support.amounts import read_amount, read_size, units_of
from gemflash.support.cache import cached
from gemflash.support.paths import PACKAGE
from gemflash.support.steps import progress_bar
from gemflash.support.tables import columns
from gemflash.workload.jobs.fio import bytes_of


@pytest.mark.parametrize(
    ("text", "size"),
    [
        *(("64", 64), (" 16 KiB\n", 16384), ("1.5GiB", 3 << 29)),
        *(("16KB", None), ("16k", None), ("0.5B", None), ("", None)),
        *(("nan", None), ("1e308TiB", None), ("\udcffKiB", None)),
    ],
)
def test_a_size_is_read_as_in_a_drive_file(text, size):
    assert read_size(text) == size


def test_other_kinds_are_in_the_models_units():
    assert read_amount("duration", "75\N{MICRO SIGN}s") == 75e6
    assert read_amount("rate", "333MT/s") == 333e6
    assert list(units_of("duration")) == ["ps", "ns", "us", "ms", "s"]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        *(("512", 512), ("4K", 4096), ("2gb", 2 << 30), ("1p", 1 << 50)),
        *(("50%", None), ("1.5g", None), ("4x", None), ("", None)),
    ],
)
def test_a_size_in_a_fio_file(text, size):
    assert bytes_of(text) == size


def test_a_guests_memory_is_whole_mebibytes_within_bounds():
    assert memory_size("128 MiB") == 128 << 20
    assert memory_size("3GiB") == 3 << 30
    for text in ("127MiB", "3073MiB", "200.5MiB", "256MB", "256", "-1GiB"):
        with pytest.raises(InputError, match="from 128MiB to 3GiB"):
            memory_size(text)


def test_text_that_looks_like_a_number_stays_as_it_is_in_a_table():
    rows = [["007", "1e3", "True"], ["1.50", " x", "nan"]]
    assert columns(rows) == "007   1e3  True\n1.50   x   nan"
    assert columns(rows, ["right"] * 3) == " 007  1e3  True\n1.50    x   nan"


def test_a_plain_run_imports_no_library(tmp_path):
    """Each takes longer to import than a short run takes."""
    (job := tmp_path / "job.fio").write_text("[job]\nsize=4k\n")
    # -S hides every installed package.
    done = subprocess.run(
        [sys.executable, "-S", "-m", "gemflash", "run", "--job", job],
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "1 of 1 completed" in done.stdout


def test_progress_in_a_file_ends_each_line(capfd):
    with progress_bar("Booting", None) as bar:
        bar.update()
        print("the guest's words", file=sys.stderr)
    assert "the guest's words" in capfd.readouterr().err.splitlines()


def test_one_build_does_not_wait_for_another(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))

    def outer(scratch, output):
        inner = cached("boot", "b", lambda _, into: (into / "b").touch())
        assert (inner / "b").exists() and scratch.exists()
        (output / "a").touch()

    assert (cached("boot", "a", outer) / "a").exists()


def test_what_a_killed_build_left_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))
    left = tmp_path / "building/kernel-old/linux"
    left.mkdir(parents=True)
    cached("boot", "new", lambda *_: None)
    assert not left.parent.exists()
