"""Programs for syscall emulation, and the reference drive's times for them."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from gemflash.support.paths import CONFIGS

# As tests/drive/test_reference.py works them out.
PAGE_US = 8192 / 333
READ_US = (0.175 + 0.1) + 75 + (0.175 + 0.5 + 0.025) + PAGE_US + 0.015
WRITE_US = (0.15 + 0.412 + 0.025) + PAGE_US + (0.0315 + 0.025 + 0.1) + 750

# The reference drive's timings on two dies, which gem5 builds at once.
TWO_DIES = {
    "geometry.channels": 2,
    "geometry.ways": 1,
    "geometry.dies": 1,
    "geometry.planes": 1,
    "geometry.blocks": 32,
    "geometry.pages": 16,
    "ftl.over_provisioning": 1,
}
TWO_DIES_BYTES = 2 * 32 * 16 * 8192 // 2

_FOLDERS = [CONFIGS / "gem5/programs", Path(__file__).parent / "gem5/programs"]
_BUILT = tempfile.TemporaryDirectory()


def _links(library):
    command = ["cc", f"-print-file-name=lib{library}.a"]
    return "/" in subprocess.check_output(command, text=True)


@functools.cache
def program(name, *libraries):
    """A static build of NAME.c; skips the test if a library is missing."""
    if not shutil.which("cc"):
        pytest.skip("no C compiler: install gcc")
    for library in ("c", *libraries):
        if not _links(library):
            pytest.skip(f"no lib{library}.a: install lib{library}-dev")
    [source] = [file for at in _FOLDERS for file in at.glob(f"{name}.c")]
    built = Path(_BUILT.name, name)
    links = [f"-l{library}" for library in libraries]
    subprocess.run(
        ["cc", "-O2", "-static", "-pthread", source, "-o", built, *links],
        check=True,
    )
    return built
