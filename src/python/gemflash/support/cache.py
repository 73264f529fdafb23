"""Builds slow things once, and keeps them."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from .errors import InputError


def cache_root() -> Path:
    if folder := os.environ.get("GEMFLASH_CACHE"):
        return Path(folder).absolute()
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "gemflash"


def fingerprint(parts: Iterable[str | Path]) -> str:
    """A short hash of strings and of files' contents."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.read_bytes() if isinstance(part, Path) else part.encode()
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:16]


def _lock_of(scratch: Path) -> TextIO:
    return scratch.with_name(f"{scratch.name}.lock").open("w")


def _clear_abandoned(building: Path) -> None:
    """Removes what killed builds left, which can be gigabytes."""
    for scratch in filter(Path.is_dir, building.iterdir()):
        with suppress(OSError), _lock_of(scratch) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(scratch)


def cached(
    name: str,
    key: str,
    build: Callable[[Path, Path], None],
    whole: Callable[[Path], bool] = lambda _: True,
) -> Path:
    """The folder that `build(scratch, output)` fills, built at most once.

    The folder appears by rename, so an interrupted build leaves nothing that
    looks finished. A second process that wants the same one waits for the
    first. A folder that is not `whole` is built again.
    """
    root = cache_root()
    folder = root / f"{name}-{key}"
    if folder.is_dir() and whole(folder):
        return folder
    scratch = root / "building" / folder.name
    try:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        lock = _lock_of(scratch)
    except OSError as error:
        raise InputError(
            f"cannot write to the cache {root}: {error.strerror}; "
            "set GEMFLASH_CACHE to a writable folder"
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.is_dir() and whole(folder):
            return folder
        _clear_abandoned(scratch.parent)
        shutil.rmtree(scratch, ignore_errors=True)
        output = scratch / "output"
        output.mkdir(parents=True)
        try:
            build(scratch, output)
            shutil.rmtree(folder, ignore_errors=True)
            output.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return folder
