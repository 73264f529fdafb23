"""The plug-in's build, on files so small that it needs no gem5."""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from gemflash import RunError
from gemflash.launch.objects import Unit, build, compile_all, with_includes


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "with a space"
    folder.mkdir()
    monkeypatch.setenv("GEMFLASH_CACHE", str(folder / "cache"))
    # As a user may have set it for gem5's own build.
    monkeypatch.setenv("SCONSFLAGS", "--linker=mold")
    return folder


@pytest.fixture
def compilations(folder, tmp_path, monkeypatch):
    """Counts the times that the compiler has made an object."""
    log, spy = tmp_path / "log", tmp_path / "spy"
    spy.write_text(f'#!/bin/sh\necho "$@" >>{log}\nexec g++ "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("CXX", str(spy))
    return lambda: len(re.findall(" -c ", log.read_text()))


def test_a_file_is_compiled_again_only_for_new_content(folder, compilations):
    source = folder / "answer.cc"
    source.write_text(
        '#include "value.hh"\nextern "C" int answer() { return Value; }\n'
    )
    unit = Unit(source, [f"-I{folder}"], "")

    def answer(value, name):
        (folder / "value.hh").write_text(f"const int Value = {value};\n")
        scratch = folder / name
        scratch.mkdir()
        build("Trying", scratch, [unit], library=scratch / "answer.so")
        return ctypes.CDLL(scratch / "answer.so").answer(), compilations()

    assert answer(1, "first") == (1, 1)
    assert answer(2, "changed") == (2, 2)
    assert answer(1, "changed back") == (1, 2)
    assert with_includes(source) == [source, folder / "value.hh"]


def test_two_runs_at_once_compile_once(folder, compilations, capfd):
    source = folder / "one.cc"
    source.write_text("int one() { return 1; }\n")
    units = [Unit(source, [], "key")]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(compile_all, ["Trying"] * 2, [units] * 2)
    assert first == second
    assert first[0].read_bytes().startswith(b"\x7fELF")
    assert compilations() == 1
    assert capfd.readouterr() == ("", "Trying: step 1 of 1, one.os\n")


def test_an_error_is_told_in_the_compilers_words(folder):
    source = folder / "wrong.cc"
    source.write_text("\nint wrong() { return missing; }\n")
    with pytest.raises(RunError, match=r"wrong\.cc:2:\d+: error: .missing"):
        compile_all("Trying", [Unit(source, [], "")])
    source.write_text("int right() { return 1; }\n")
    assert compile_all("Trying", [Unit(source, [], "")])[0].exists()
