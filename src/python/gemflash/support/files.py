"""Writes users' files without losing what they held.

Every command first calls `check_outputs`, and then writes each file within
`replacing` or `streaming`.
"""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import InputError, OutputError, RunError
from .staging import clear_leftovers, staging

PathLike = str | os.PathLike[str]

# What messages call the outputs whose option's name would not be clear.
_NOUNS = {"log": "the request log "}


def _is_stream(path: PathLike) -> bool:
    """A pipe, terminal or descriptor, which is written where it is."""
    folder = os.path.realpath(Path(path).parent)
    if re.fullmatch(r"/dev|/proc/\d+/fd", folder):
        return os.path.lexists(path) and not Path(path).is_block_device()
    return Path(path).is_fifo() or Path(path).is_char_device()


def _why_unusable(path: PathLike, *, streams: bool) -> str | None:
    """Gives what follows "cannot write" in the error."""
    if not os.fspath(path):
        return "a file with no name; name another file"
    folder = Path(os.path.realpath(path)).parent
    plain = not os.fspath(path).endswith(os.sep)
    # Unlike exists(), this raises if the name is too long or a link loops.
    with suppress(FileNotFoundError):
        mode = Path(path).stat().st_mode
        if not os.access(path, os.W_OK):
            return f"{path}: it is read-only; name another file"
        if streams and not stat.S_ISDIR(mode) and _is_stream(path):
            return None
        plain = stat.S_ISREG(mode)
    if not plain:
        return f"{path}: it is not a plain file; name another file"
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        shown = folder if Path(path).is_symlink() else Path(path).parent
        return f"in {shown}; make that folder, or name another"
    # Only trying shows that a folder, such as /proc, takes no files.
    with staging(folder):
        return None


def check_writable(
    name: str, path: PathLike | None, *, streams: bool = False
) -> None:
    """Refuses an output before a long run, whose work would else be lost.

    `name` starts the error. With `streams`, a pipe or terminal will do.
    """
    if path is None:
        return
    try:
        problem = _why_unusable(path, streams=streams)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        problem = f"{path}: {cause}; name another file"
    if problem:
        noun = _NOUNS.get(name, "")
        raise InputError(f"{name}: cannot write {noun}{problem}")


def _identity(path: PathLike) -> object:
    """The same for all of a file's names, links included."""
    try:
        status = os.stat(0 if path == "-" else path)  # noqa: PTH116
    except (OSError, ValueError):
        return os.path.realpath(path)
    # Many may write to one terminal, or to /dev/null.
    plain = stat.S_ISREG(status.st_mode)
    return (status.st_dev, status.st_ino) if plain else object()


def check_outputs(
    outputs: Mapping[str, PathLike | None] | Iterable[tuple[str, PathLike]],
    inputs: Iterable[PathLike | None] = (),
    *,
    traces: Iterable[PathLike] = (),
    streams: Iterable[str] = (),
    user: str = "the command",
) -> None:
    """Refuses an output that is unusable, or is an input or another output.

    `outputs` are by their options' names, and `streams` names those that may
    be pipes. `traces` are inputs too, and `user` is what writes the outputs.
    """
    pairs = outputs.items() if isinstance(outputs, Mapping) else outputs
    given = [(name, path) for name, path in pairs if path is not None]
    if not given:
        return
    in_use = f"{user} uses this file already"
    taken = {
        _identity(path): f"an input: {use}"
        for paths, use in (
            (inputs, in_use),
            (traces, "this is the trace being read"),
        )
        for path in paths
        if path
    }
    for name, path in given:
        check_writable(name, path, streams=name in streams)
        identity = _identity(Path(path).absolute())
        if identity in taken:
            raise InputError(
                f"{name}: {path} is {taken[identity]}; name another file"
            )
        taken[identity] = f"also the {name}: {in_use}"


def made_folder(option: str, folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with staging(folder):
            return folder
    except OSError as error:
        raise InputError(
            f"{option}: cannot write in {folder}: {error.strerror}; name "
            "another folder"
        ) from None


def _failure(file: PathLike, error: OSError) -> OutputError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    return OutputError(
        f"cannot write {file}: {cause}; free some space, or name another file"
    )


@contextmanager
def replacing(file: PathLike, *, tidy: bool = True) -> Iterator[Path]:
    """Gives a path to write, which becomes `file` whole or not at all.

    A failure within is an OutputError. `tidy` first clears the folder of what
    killed writers left, which takes a listing of it.
    """
    target = Path(os.path.realpath(file))
    partial = Path(file)
    try:
        if _is_stream(file):
            yield partial
            return
        if tidy:
            clear_leftovers(target)
        with staging(target.parent) as stage:
            partial = stage / f"output{Path(file).suffix[:16]}"
            yield partial
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            with suppress(OSError):
                shutil.copymode(target, partial)
            partial.replace(target)
    except OSError as error:
        raise _failure(file, error) from None
    except RunError as error:
        text = str(error).replace(str(partial), os.fspath(file))
        raise OutputError(text) from None


@contextmanager
def streaming(file: PathLike) -> Iterator[Path]:
    """For a file that grows during a run, and that its user may be following.

    An old one is set aside, and comes back if the run is refused or the new
    one is an OutputError.
    """
    if _is_stream(file):
        yield Path(file)
        return
    target = Path(os.path.realpath(file))
    with ExitStack() as stack:
        try:
            clear_leftovers(target)
            old = stack.enter_context(staging(target.parent)) / "old"
            if target.exists():
                target.rename(old)
                target.touch()
                shutil.copymode(old, target)
        except OSError as error:
            # Nothing has run yet, so this refuses the run.
            raise InputError(str(_failure(file, error))) from None
        try:
            yield Path(file)
        except BaseException as error:
            # What a run wrote before it broke off may show why.
            begun = target.exists() and target.stat().st_size
            if isinstance(error, InputError | OutputError) or not begun:
                target.unlink(missing_ok=True)
                if old.exists():
                    old.rename(target)
            raise


class Failures:
    """Lets a command write its other files and its result after one fails."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except OutputError as error:
            self._messages.append(str(error))

    def report(self, result: object = None) -> None:
        """Raises an OutputError that carries `result`, if any file failed."""
        if self._messages:
            error = OutputError("\ngemflash: ".join(self._messages))
            error.result = result
            raise error
