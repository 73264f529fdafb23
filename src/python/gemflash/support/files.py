"""Writes users' files without losing what they held."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError, RunError

PathLike = str | os.PathLike[str]


def check_folder_of(name: str, target: Path) -> None:
    """`name` starts the error: the option, or the file as it was given."""
    if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise InputError(
            f"{name}: cannot write in {target.parent}; make that folder, or "
            "name another"
        )


def check_writable(name: str, path: PathLike | None) -> None:
    """Refuses an output before a long run, whose work would else be lost."""
    if path is None:
        return
    target = Path(path)
    check_folder_of(name, target)
    if target.exists() and not target.is_file():
        raise InputError(f"{name}: {target} is not a plain file; name one")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{name}: cannot write {target}; name another file")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Gives a path to write, which becomes `file` whole or not at all."""
    partial = file.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    except OSError as error:
        raise RunError(f"cannot write {file}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
