"""Runs one command on Linux in gem5, with a drive."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from ..guest import parcel
from ..guest.isa import X86, Isa
from ..guest.kernel import default_kernel
from ..guest.loader import default_loader
from . import plan as files
from .binary import Gem5
from .checkpoints import (
    booted,
    check_restorable,
    kernel_of,
    linked,
    manifest_of,
)
from .plan import Plan
from .plugin import environment
from .session import Session, clear, doubts

__all__ = ["Options", "doubts", "run_linux"]

# The part of the guest's memory that Linux and its tools need. Files that are
# copied in must fit in the rest.
GUEST_OWN_BYTES = 80 << 20


@dataclass(frozen=True)
class Options:
    """The options of `gemflash linux`, already checked, less the drive's."""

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
    ruby: bool = False
    script: Path | None = None
    root_on_drive: bool = False
    copy_in: Sequence[parcel.Copy] = ()
    copy_out: Sequence[parcel.Copy] = ()
    fresh_boot: bool = False
    checkpoint: Path | None = None
    restore: Path | None = None
    isa: Isa = X86
    modules: Path | None = None
    # These three are as in a Plan.
    dax: int = 0
    memory_settings: dict[str, str] = field(default_factory=dict)
    timeline: dict[str, Any] = field(default_factory=dict)


def _tell(kind: str, lines: Sequence[str]) -> None:
    for line in lines:
        print(f"gemflash: {kind}: {line}", file=sys.stderr)


def _send(file: Path, command: str, options: Options) -> None:
    root = "disk" if options.disk else None
    if options.root_on_drive:
        root = "drive"
    parcel.send(
        file,
        command,
        root=root,
        copy_in=options.copy_in,
        copy_out=options.copy_out,
        room=float("inf") if root else options.memory - GUEST_OWN_BYTES,
    )


@contextmanager
def _continuing(checkpoint: Path, folder: Path) -> Iterator[None]:
    """Starts a run's logs and output with those of the checkpoint's run."""
    for name in (files.GEM5_LOG, files.GUEST_OUT, files.GUEST_ERR):
        if (checkpoint / name).exists():
            shutil.copyfile(checkpoint / name, folder / name)
    try:
        yield
    finally:
        # gem5 empties the console file as it starts, so the earlier part can
        # be put in front only afterwards.
        consoles = [files.console_in(checkpoint), files.console_in(folder)]
        consoles[1].write_bytes(
            b"".join(file.read_bytes() for file in consoles if file.exists())
        )


def _changed_at(folder: Path | None) -> int | None:
    manifest = folder and folder / files.MANIFEST
    if manifest and manifest.exists():
        return manifest.stat().st_mtime_ns
    return None


def _kernel(options: Options) -> Path:
    return (
        options.kernel
        or (options.restore and kernel_of(options.restore))
        or default_kernel(options.isa)
    )


def run_linux(
    gem5: Gem5,
    command: str,
    settings: dict[str, str],
    start: dict[str, Any],
    options: Options,
    output: BinaryIO,
) -> tuple[int, dict[str, float]]:
    """The command's exit status, and the drive's readings while it ran."""
    gem5.require(options.isa)
    with tempfile.TemporaryDirectory(prefix="gemflash-") as name:
        scratch = Path(name)
        folder = options.outdir or scratch / "m5out"
        clear(folder)
        _send(scratch / "parcel", command, options)
        session = Session(
            gem5, environment(gem5), folder, output, options.stall_limit
        )
        if "firmware" in start:
            start = start | {
                "firmware_output": str(folder / files.FIRMWARE_OUT)
            }
        plan = Plan(
            kernel=str(_kernel(options)),
            kernel_arguments=options.kernel_arguments,
            initramfs="",
            disk=str(options.disk) if options.disk else None,
            cpu=options.cpu,
            cores=options.cores,
            memory=options.memory,
            settings=settings,
            start=start,
            request_log=str(options.request_log or ""),
            ruby=options.ruby,
            script=str(options.script or ""),
            parcel=str(scratch / "parcel"),
            in_command=bool(options.restore),
            linger=bool(options.copy_out or start.get("write_through")),
            isa=options.isa.name,
            loader=str(default_loader(options.isa) or ""),
            modules=str(options.modules or ""),
            dax=options.dax,
            memory_settings=options.memory_settings,
            timeline=options.timeline,
        )
        plan = replace(plan, manifest=manifest_of(plan))
        if origin := options.restore:
            check_restorable(origin, plan.manifest)
        else:
            origin = booted(session, plan, scratch, options.fresh_boot)
        plan = replace(plan, restore=linked(origin, scratch / "restore"))
        if target := options.checkpoint:
            plan = replace(plan, save=linked(target, scratch / "save"))
        before = _changed_at(target)
        try:
            with _continuing(origin, folder):
                ending = session.run(
                    "Starting the guest", plan, options.gem5_options
                )
        finally:
            _tell("warning", doubts(folder))
        if target and _changed_at(target) == before:
            _tell("warning", ["--checkpoint: `m5 checkpoint` never ran"])
        failures = parcel.receive(folder / files.GUEST_FILES, options.copy_out)
        (folder / files.GUEST_FILES).unlink()
        _tell("error: --copy-out", failures)
        return ending["status"] or int(bool(failures)), ending["readings"]
