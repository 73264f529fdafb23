"""Finds a gem5 binary and checks that gemflash can work with it."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..guest.isa import Isa
from ..support.cache import cached, fingerprint
from ..support.errors import InputError, RunError
from ..support.paths import PACKAGE

STARTUP = PACKAGE / "gem5" / "startup"
PROBE = STARTUP / "probe.py"
# The newest release that the tests have passed on, and all such.
RELEASE = "25.1"
TESTED = ("24.1", RELEASE)
REMEDY = (
    "set GEM5, or pass --gem5, to a gem5 binary in its build tree, such as "
    "gem5/build/X86/gem5.opt"
)
# How a compiler or Python says that something is missing or has changed.
_MISSING = re.compile(
    r"(?:\berror|(?:Attribute|Import|ModuleNotFound|Type)Error): (.+)"
    r"|(undefined symbol: \S+)"
)


@dataclass(frozen=True)
class Gem5:
    binary: Path
    # Changes whenever the binary is rebuilt.
    identity: str
    # The other fields are what the binary reports when it runs probe.py.
    version: str
    python: list[int]
    python_headers: str
    source: str
    tracing: bool
    has_x86: bool
    has_flash: bool
    has_arm: bool = False
    has_riscv: bool = False

    @property
    def tested(self) -> bool:
        return ".".join(self.version.split(".")[:2]) in TESTED

    def require(self, isa: Isa) -> None:
        if not getattr(self, f"has_{isa.name}"):
            raise InputError(
                f"{self.binary} was built without {isa.name}; set GEM5, or "
                f"pass --gem5, to a build such as {isa.name.upper()} or ALL"
            )

    @contextmanager
    def naming_what_it_lacks(self) -> Iterator[None]:
        """Leads a failure on an untested release with its likely cause."""
        try:
            yield
        except RunError as error:
            missing = _MISSING.search(str(error))
            if self.tested or not missing or error.__cause__:
                raise
            raise RunError(
                f"gem5 v{self.version} lacks an interface that gemflash "
                f"uses, or has changed it: {missing[1] or missing[2]}\n{error}"
            ) from error


def _locate(named: str | None) -> Path:
    name = named or os.environ.get("GEM5")
    found = shutil.which(name or "gem5.opt")
    if not found and name and Path(name).is_file():
        found = shutil.which(Path(name).absolute())
    if found:
        return Path(found).resolve()
    problem = f"{name} is not an executable file" if name else "no gem5 found"
    raise InputError(f"{problem}; {REMEDY}")


def _ask(binary: Path, scratch: Path, output: Path) -> None:
    answer = output / "probe.json"
    command = [binary, "--listener-mode=off", "-d", scratch, PROBE, answer]
    try:
        said = subprocess.run(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
        ).stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        said = str(error)
    if not answer.exists():
        last = "".join(f" ({line})" for line in said.strip().splitlines()[-1:])
        raise InputError(f"{binary} does not run as gem5{last}; {REMEDY}")


def find_gem5(named: str | None = None) -> Gem5:
    """The gem5 that `named`, GEM5 or PATH gives, in that order."""
    binary = _locate(named)
    status = binary.stat()
    identity = fingerprint(
        [f"{binary} {status.st_size} {status.st_mtime_ns}", PROBE]
    )
    folder = cached("gem5", identity, lambda *paths: _ask(binary, *paths))
    answer = json.loads((folder / "probe.json").read_text())
    gem5 = Gem5(binary, identity, **answer)
    if gem5.python < [3, 11]:
        raise InputError(
            f"{binary} embeds Python {gem5.python[0]}.{gem5.python[1]}; "
            "gemflash needs a gem5 built with 3.11 or later"
        )
    if not gem5.tested:
        print(
            f"gemflash: warning: {binary} is gem5 v{gem5.version}, which is "
            f"untested; gemflash is tested on v{' and v'.join(TESTED)}",
            file=sys.stderr,
        )
    return gem5
