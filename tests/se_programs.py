"""Programs for syscall emulation, and the reference drive's times for them."""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from gemflash.guest.isa import ISAS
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


def _links(compiler, library):
    command = [compiler, f"-print-file-name=lib{library}.a"]
    return "/" in subprocess.check_output(command, text=True)


@functools.cache
def program(name, *libraries, isa="x86", static=True):
    """A build of NAME.c; skips the test if a library is missing."""
    compiler = ISAS[isa].tool("gcc")
    if not shutil.which(compiler):
        pytest.skip(f"no C compiler: install {compiler}")
    for library in ("c", *libraries):
        if not _links(compiler, library):
            pytest.skip(f"no lib{library}.a: install lib{library}-dev")
    [source] = [file for at in _FOLDERS for file in at.glob(f"{name}.c")]
    built = Path(_BUILT.name, f"{isa}-{static}", name)
    built.parent.mkdir(exist_ok=True)
    flags = ["-O2", "-pthread", *["-static"] * static]
    links = [f"-l{library}" for library in libraries]
    subprocess.run([compiler, *flags, source, "-o", built, *links], check=True)
    return built
