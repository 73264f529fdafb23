"""Boots Linux in gem5 with a drive, and runs one command there."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError, RunError
from ..guest.initramfs import pack
from ..guest.kernel import default_kernel
from ..guest.tools import default_tools
from . import plan as files
from .binary import REMEDY, Gem5
from .plan import Plan
from .plugin import environment
from .watch import watch

# Linux runs these as it boots, and does not depend on them.
HARMLESS_INSTRUCTIONS = {"sgdt", "fninit", "fwait", "wbinvd"}
ENDING_LINES = 40
# How the model, gemflash's Python and gem5's options refuse bad input.
REFUSAL = re.compile(
    r"(?:bad input: |InputError: |error: (?=no such option)"
    r"|(?=invalid debug flag))(.*)"
)


@dataclass(frozen=True)
class Options:
    """All but the drive and the command; cli/linux.py has checked them."""

    kernel: Path | None
    kernel_arguments: list[str]
    disk: Path | None
    cpu: str
    cores: int
    memory: int
    outdir: Path | None
    gem5_options: Sequence[str]
    stall_limit: float
    request_log: Path | None = None


def _text(file: Path) -> str:
    return file.read_text(errors="replace") if file.exists() else ""


def _ending(title: str, file: Path) -> str:
    lines = [
        line
        for line in _text(file).splitlines()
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
        r"nvme.*(?:timeout|completion polled).*", _text(folder / files.CONSOLE)
    )
    return list(dict.fromkeys(found))


def _clear(folder: Path) -> None:
    """An earlier run's files would pass for this one's."""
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


def _outcome(folder: Path, status: int) -> dict[str, Any]:
    if not (folder / files.ENDING).exists():
        log = folder / files.GEM5_LOG
        if refusal := REFUSAL.search(_text(log)):
            raise InputError(refusal[1])
        raise RunError(
            f"gem5 stopped with status {status}. {_ending('Its log', log)}"
        )
    ending: dict[str, Any] = json.loads((folder / files.ENDING).read_text())
    if "failure" in ending:
        console = _ending("Its console", folder / files.CONSOLE)
        raise RunError(f"{ending['failure']}. {console}")
    return ending


def run_linux(
    gem5: Gem5,
    command: str,
    settings: dict[str, str],
    start: dict[str, Any],
    options: Options,
    output: BinaryIO,
) -> tuple[int, dict[str, float]]:
    """The command's exit status, and the drive's readings while it ran."""
    if not gem5.has_x86:
        raise InputError(f"{gem5.binary} was built without x86; {REMEDY}")
    with tempfile.TemporaryDirectory(prefix="gemflash-") as name:
        scratch = Path(name)
        folder = options.outdir or scratch / "m5out"
        _clear(folder)
        env = environment(gem5)
        initramfs = scratch / "initramfs.cpio"
        initramfs.write_bytes(
            pack(default_tools(), command, with_disk=bool(options.disk))
        )
        plan = Plan(
            kernel=str(options.kernel or default_kernel()),
            kernel_arguments=options.kernel_arguments,
            initramfs=str(initramfs),
            disk=str(options.disk) if options.disk else None,
            cpu=options.cpu,
            cores=options.cores,
            memory=options.memory,
            settings=settings,
            start=start,
            request_log=str(options.request_log or ""),
        )
        (scratch / "plan.json").write_text(json.dumps(asdict(plan)))
        arguments = [
            *(str(gem5.binary), "--listener-mode=off", *options.gem5_options),
            *("--outdir", str(folder), "-m", "gemflash.gem5.linux"),
            str(scratch / "plan.json"),
        ]
        with (
            (folder / files.GEM5_LOG).open("wb") as log,
            subprocess.Popen(
                arguments,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            ) as process,
        ):
            try:
                ended = watch(process, folder, output, options.stall_limit)
            finally:
                process.kill()
        for doubt in doubts(folder):
            print(f"gemflash: warning: {doubt}", file=sys.stderr)
        if not ended:
            raise RunError(
                "the guest has hung: no output and no I/O for "
                f"{options.stall_limit:g} s of host CPU time. If it was only "
                "busy, raise --stall-limit. "
                + _ending("Its console", folder / files.CONSOLE)
            )
        ending = _outcome(folder, process.returncode)
        return ending["status"], ending["readings"]
