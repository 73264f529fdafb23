"""Runs one gem5 on a plan, and reads from its files how that ended."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ..support.errors import InputError, RunError
from . import plan as files
from .binary import Gem5
from .plan import Plan
from .se_plan import SePlan
from .watch import watch

# gem5 lacks these instructions. Linux runs them, but does not depend on them.
HARMLESS_INSTRUCTIONS = {
    *("sgdt", "fninit", "fwait", "wbinvd", "prefetch"),
    # Arm's hints against attacks.
    *("bti", "csdb"),
}
ENDING_LINES = 40
# The log is cut here, or the backtrace would push the cause of a panic out of
# the lines that are shown.
BACKTRACE = "--- BEGIN LIBC BACKTRACE"
# How the model, gemflash's Python and gem5's options refuse bad input.
REFUSAL = re.compile(
    r"(?:bad input: |InputError: |error: (?=no such option)"
    r"|(?=invalid debug flag))(.*)"
)


def _text(file: Path) -> str:
    return file.read_text(errors="replace") if file.exists() else ""


def _ending(title: str, file: Path) -> str:
    lines = [
        line
        for line in _text(file).partition(BACKTRACE)[0].splitlines()
        if "Entering event queue" not in line
    ]
    if not lines:
        return f"{title} is empty."
    return "\n".join([f"{title} ends:", *lines[-ENDING_LINES:]])


def doubts(folder: Path) -> list[str]:
    """Signs in a run's logs that its results may be wrong."""
    log = _text(folder / files.GEM5_LOG)
    lacking = re.findall(r"instruction '(\w+)' unimplemented", log)
    found = [
        f"gem5 skipped the instruction {name}, which it lacks"
        for name in lacking
        if name.split("_")[0] not in HARMLESS_INSTRUCTIONS
    ]
    found += re.findall(r"warn: (.*guest error: .*)", log)
    found += re.findall(
        r"nvme.*(?:timeout|completion polled).*",
        _text(files.console_in(folder)),
    )
    return list(dict.fromkeys(found))


def clear(folder: Path) -> None:
    """Removes an earlier run's files, which would pass for this one's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in files.OUTPUTS:
            (folder / name).unlink(missing_ok=True)
        (folder / files.GEM5_LOG).touch()
    except OSError as error:
        raise InputError(
            f"--outdir: cannot write to {folder}: {error.strerror}; "
            "name another folder"
        ) from None


# What a firmware or an extension has done wrong.
_USERS_FAULT = r"fatal: \S+: (.*(?:firmware fault |\(of the extension ).*)"


def outcome_of(folder: Path, status: int) -> dict[str, Any]:
    """What the script in gem5 wrote as its ENDING; raises if it failed."""
    if not (folder / files.ENDING).exists():
        log = folder / files.GEM5_LOG
        if refusal := REFUSAL.search(_text(log)):
            raise InputError(refusal[1])
        if fault := re.search(_USERS_FAULT, _text(log)):
            raise RunError(fault[1])
        raise RunError(
            f"gem5 stopped with status {status}. {_ending('Its log', log)}"
        )
    ending: dict[str, Any] = json.loads((folder / files.ENDING).read_text())
    if "failure" in ending:
        console = _ending("Its console", files.console_in(folder))
        raise RunError(f"{ending['failure']}. {console}")
    # gem5 closes the request log as it exits, after the ending is written.
    if "could not write all of the request log" in _text(
        folder / files.GEM5_LOG
    ):
        ending.get("readings", {})[files.LOG_FAILED] = 1
    return ending


@contextmanager
def started(
    gem5: Gem5,
    script: str,
    plan: Plan | SePlan,
    folder: Path,
    options: Sequence[str],
    **popen: Any,
) -> Iterator[subprocess.Popen[bytes]]:
    """A gem5 that runs the module `script` on a plan, until the block ends.

    Its own output is added to the log in `folder`. `popen` goes to Popen.
    """
    with (
        tempfile.NamedTemporaryFile("w", prefix="gemflash-") as file,
        (folder / files.GEM5_LOG).open("ab") as log,
    ):
        json.dump(asdict(plan), file)
        file.flush()
        command = [
            *(str(gem5.binary), "--listener-mode=off", *options),
            *("--outdir", str(folder), "-m", script, file.name),
        ]
        with subprocess.Popen(
            command, stdout=log, stderr=subprocess.STDOUT, **popen
        ) as process:
            try:
                yield process
            finally:
                process.kill()


@dataclass(frozen=True)
class Session:
    """What the boot's run of gem5 and the command's have in common."""

    gem5: Gem5
    env: Mapping[str, str]
    # gem5's output folder.
    folder: Path
    output: BinaryIO
    stall_limit: float

    def run(
        self, title: str, plan: Plan, options: Sequence[str] = ()
    ) -> dict[str, Any]:
        """What the script in gem5 wrote as its ENDING."""
        folder = self.folder
        with started(
            *(self.gem5, "gemflash.gem5.linux", plan, folder, options),
            env=self.env,
            stdin=subprocess.DEVNULL,
        ) as process:
            ended = watch(
                process, folder, self.output, self.stall_limit, title
            )
        if not ended:
            raise RunError(
                "the guest has hung: no output and no I/O for "
                f"{self.stall_limit:g} s of host CPU time. If it was only "
                "busy, raise --stall-limit. "
                + _ending("Its console", files.console_in(folder))
            )
        with self.gem5.naming_what_it_lacks():
            return outcome_of(folder, process.returncode)
