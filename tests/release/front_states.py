"""Saves the states of a folder and a flash memory, and goes on from them."""

import subprocess
import tempfile
from pathlib import Path

from gemflash.paths import INCLUDE, MODEL

FRONTS = "folder", "memory"
# By name alone, as the release has them in other folders.
PARTS = "tasks", "page_cache", "file_map", "file_system", "byte_ssd"


def build(folder):
    """Compiles fronts.cc and its sources as one file, which is quickest."""
    sources = sorted(MODEL.glob("core/*.cc"))
    sources += [next(MODEL.rglob(f"{name}.cc")) for name in PARTS]
    sources += MODEL.glob("cache/policies/lru.cc")
    program = Path(folder, "fronts")
    subprocess.run(
        [
            *("g++", "-std=c++17", f"-I{INCLUDE}", "-o", program),
            *(f"--include={source}" for source in sources),
            Path(__file__).with_name("fronts.cc"),
        ],
        check=True,
    )
    return program


def run(program, verb, front, file):
    command = [program, verb, front, file]
    return subprocess.check_output(command, text=True).splitlines()


def store(folder):
    record = {}
    with tempfile.TemporaryDirectory() as scratch:
        program = build(scratch)
        for front in FRONTS:
            file = folder / f"{front}.state"
            run(program, "save", front, file)
            record[front] = run(program, "restore", front, file)
    return record
