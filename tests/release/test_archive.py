"""The rules by which an Archive stores state."""

import subprocess
from pathlib import Path

import pytest

from gemflash.support.paths import INCLUDE, MODEL

COMPILE = "g++", "-std=c++17", f"-I{INCLUDE}"
STRICTLY = *COMPILE, "-fsyntax-only", "-DGEMFLASH_NO_RAW_STRUCTS"
PROGRAM = Path(__file__).with_name("check_archive.cc")


def test_fields_versions_and_sections():
    parts = "archive", "errors", "image_file"
    sources = [f"--include={MODEL}/core/{name}.cc" for name in parts]
    subprocess.run([*COMPILE, *sources, PROGRAM, "-o", "check"], check=True)
    assert subprocess.check_output(["./check"], text=True).splitlines() == [
        # A struct's fields take 8 + 1 bytes, and a container's length 8.
        "struct: 9 bytes",
        f"array: {2 * 9} bytes",
        f"nested: {8 + 4 * 9} bytes",
        f"deque: {8 + 2 * 9} bytes",
        "raw: 16 bytes",
        "100000 records came back",
        "other: 0 0 in version 0",
        "mine: 3 4 in version 1",
        "a policy's: 3 4",
        "refused: the checkpoint holds less state for 'mine' than its "
        "visit() lists; restore it with the code that saved it",
        *["refused: archive: the image could not be read in full"] * 2,
    ]


@pytest.mark.slow
def test_the_model_stores_no_struct_raw():
    refused = subprocess.run([*STRICTLY, PROGRAM], capture_output=True)
    assert b"give this type a public visit" in refused.stderr

    def in_the_model(pattern):
        return [
            file
            for file in sorted(MODEL.rglob(pattern))
            if file.relative_to(MODEL).parts[0]
            not in ("gem5", "bindings", "python")
            and "Archive" in file.read_text()
        ]

    Path("headers.cc").write_text(
        "".join(f'#include "{file}"\n' for file in in_the_model("*.hh"))
    )
    subprocess.run(
        [*STRICTLY, "headers.cc", *in_the_model("*.cc")], check=True
    )
