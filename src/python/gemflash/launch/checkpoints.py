"""The checkpoints of `gemflash linux`: the boot's, and a command's."""

import gzip
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..guest import initramfs
from ..guest.isa import ISAS
from ..guest.modules import modules_in
from ..guest.tools import default_tools
from ..support.cache import cache_root, cached, fingerprint
from ..support.errors import InputError
from . import plan as files
from .plan import Plan
from .session import Session, clear

# Raise it when gem5/platforms changes the hardware that Linux finds at boot.
BOOT_VERSION = 1
MANIFEST_VERSION = 1


def _modules(folder: str) -> dict[str, bytes]:
    return modules_in(Path(folder)) if folder else {}


def _digest(folder: str) -> str:
    return fingerprint(data.hex() for data in _modules(folder).values())


def manifest_of(plan: Plan) -> dict[str, Any]:
    """What must not change between a checkpoint and its restore.

    Each key is the option that sets the value, for the error message.
    """
    disk = Path(plan.disk).stat() if plan.disk else None
    return {
        "version": MANIFEST_VERSION,
        # A checkpoint of 0.1.0 has none of these three, and so their default.
        "--isa": None if plan.isa == "x86" else plan.isa,
        "--dax": plan.dax or None,
        "--modules": _digest(plan.modules) if plan.modules else None,
        "--cores": plan.cores,
        "--memory": plan.memory,
        "--kernel": fingerprint([Path(plan.kernel)]),
        "--append": " ".join(plan.kernel_arguments),
        "--disk": disk and [disk.st_ino, disk.st_size, disk.st_mtime_ns],
    }


def _saved_manifest(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / files.MANIFEST).read_text()))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"--restore: {folder} holds no whole checkpoint; name a folder "
            "that --checkpoint has filled"
        ) from None


def kernel_of(checkpoint: Path) -> Path | None:
    """Its kernel, if the cache has that. An older gemflash made another."""
    wanted = _saved_manifest(checkpoint).get("--kernel")
    kernels = sorted(cache_root().glob("kernel-*/vmlinux"))
    return next((k for k in kernels if fingerprint([k]) == wanted), None)


def check_restorable(folder: Path, manifest: dict[str, Any]) -> None:
    saved = _saved_manifest(folder)
    if saved.get("version") != MANIFEST_VERSION:
        raise InputError(
            f"--restore: {folder} has version {saved.get('version')}, but "
            f"this gemflash reads only {MANIFEST_VERSION}; upgrade gemflash"
        )
    for option, value in manifest.items():
        if saved.get(option) != value:
            raise InputError(
                f"--restore: {folder} was taken with another {option}; use "
                "the same"
            )


def linked(folder: Path, link: Path) -> str:
    """Links to a checkpoint from a plain path, and returns that.

    gem5 would replace a % in the user's own path with the current tick.
    """
    link.symlink_to(folder.absolute())
    return str(link)


def _unpack_memory(checkpoint: Path) -> None:
    """gem5 also reads a plain image, which saves each run most of a second."""
    zeros = bytes(1 << 16)
    for packed in checkpoint.glob("*.pmem"):
        plain = packed.with_suffix(".plain")
        with gzip.open(packed) as source, plain.open("wb") as target:
            while chunk := source.read(len(zeros)):
                if chunk == zeros:
                    # A hole takes no room on disk.
                    target.seek(len(chunk), os.SEEK_CUR)
                else:
                    target.write(chunk)
            target.truncate()
        plain.replace(packed)


def booted(session: Session, plan: Plan, scratch: Path, fresh: bool) -> Path:
    """A checkpoint of freshly booted Linux, from the cache unless `fresh`.

    It has no drive and no command yet, so one boot serves every run.
    """
    tools = default_tools(ISAS[plan.isa])

    def boot(_: Path, output: Path) -> None:
        archive = scratch / "initramfs.cpio"
        archive.write_bytes(initramfs.pack(tools, _modules(plan.modules)))
        bare = replace(
            plan,
            initramfs=str(archive),
            cpu="atomic",
            script="",
            parcel="",
            save=linked(output, scratch / "boot"),
        )
        session.run("Booting Linux (once)", bare)
        shutil.copy(files.console_in(session.folder), output)
        shutil.copy(session.folder / files.GEM5_LOG, output)
        clear(session.folder)
        if not fresh:
            _unpack_memory(output)

    if fresh:
        (folder := scratch / "fresh").mkdir()
        boot(scratch, folder)
        return folder
    key = fingerprint(
        [
            *(str(BOOT_VERSION), session.gem5.identity, tools.name),
            *(Path(initramfs.__file__), initramfs.MOUNT_ROOT),
            *(json.dumps(plan.manifest), plan.loader),
            *files.ARGUMENTS_BY_ISA[plan.isa],
        ]
    )
    return cached("boot", key, boot)
