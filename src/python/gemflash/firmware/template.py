"""Makes a folder from which a user's own firmware can grow."""

import shutil
from pathlib import Path

from ..support.compiling import make_new_folder
from ..support.errors import InputError
from .build import SDK, SHIPPED

_TEST = '''\
"""Runs gemflash's conformance suite on this firmware: pytest {file}"""

from pathlib import Path

import pytest

from gemflash.studies import conformance


@pytest.mark.parametrize("case", conformance.CASES)
def test_conforms(case):
    conformance.run_case(Path(__file__).parent, case)
'''


def new(folder: Path) -> None:
    """A copy of the shipped firmware, with its test, in a new `folder`."""
    if folder.name in SHIPPED:
        raise InputError(
            f"{folder}: the firmware that ships has that name; choose another"
        )
    make_new_folder(folder)
    for file in SHIPPED["greedy"].iterdir():
        shutil.copyfile(file, folder / file.name)
    test = "test_firmware.py"
    (folder / test).write_text(_TEST.format(file=test))
    # With this, an editor's language server finds gemflash.h.
    (folder / "compile_flags.txt").write_text(
        f"--target=riscv32\n-ffreestanding\n-I{SDK}\n"
    )
