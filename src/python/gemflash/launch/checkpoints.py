"""The checkpoints of `gemflash linux`: the boot's, and a command's."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..guest import initramfs
from ..guest.tools import default_tools
from ..support.cache import cached, fingerprint
from ..support.errors import InputError
from . import plan as files
from .plan import Plan
from .session import Session, clear

# Raise it when gem5/platforms changes the hardware that Linux finds at boot.
BOOT_VERSION = 1
MANIFEST_VERSION = 1


def manifest_of(plan: Plan) -> dict[str, Any]:
    """What must not change between a checkpoint and its restore.

    Each key is the option that sets the value, for the error message.
    """
    disk = Path(plan.disk).stat() if plan.disk else None
    return {
        "version": MANIFEST_VERSION,
        "--cores": plan.cores,
        "--memory": plan.memory,
        "--kernel": fingerprint([Path(plan.kernel)]),
        "--append": " ".join(plan.kernel_arguments),
        "--disk": disk and [disk.st_ino, disk.st_size, disk.st_mtime_ns],
    }


def check_restorable(folder: Path, manifest: dict[str, Any]) -> None:
    try:
        saved = dict(json.loads((folder / files.MANIFEST).read_text()))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"--restore: {folder} holds no whole checkpoint; name a folder "
            "that --checkpoint has filled"
        ) from None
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


def booted(session: Session, plan: Plan, scratch: Path, fresh: bool) -> Path:
    """A checkpoint of freshly booted Linux, from the cache unless `fresh`.

    It has no drive and no command yet, so one boot serves every run.
    """
    tools = default_tools()

    def boot(_: Path, output: Path) -> None:
        archive = scratch / "initramfs.cpio"
        archive.write_bytes(initramfs.pack(tools))
        bare = replace(
            plan,
            initramfs=str(archive),
            cpu="atomic",
            script="",
            parcel="",
            save=linked(output, scratch / "boot"),
        )
        session.run("Booting Linux (once)", bare)
        for name in (files.CONSOLE, files.GEM5_LOG):
            shutil.copy(session.folder / name, output)
        clear(session.folder)

    if fresh:
        (folder := scratch / "fresh").mkdir()
        boot(scratch, folder)
        return folder
    key = fingerprint(
        [
            *(str(BOOT_VERSION), session.gem5.identity, tools.name),
            *(Path(initramfs.__file__), initramfs.MOUNT_ROOT),
            *(json.dumps(plan.manifest), *files.KERNEL_ARGUMENTS),
        ]
    )
    return cached("boot", key, boot)
