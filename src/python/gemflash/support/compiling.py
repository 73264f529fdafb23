"""What compiling the model, an extension and a firmware have in common."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .cache import fingerprint
from .errors import InputError
from .paths import MODEL

# Every build of the model has these, so that all round numbers alike.
MODEL_FLAGS = ("-std=c++17", "-ffp-contract=off")
# Extensions call the model's functions, but can replace none of them.
EXPORTING = ("-fno-semantic-interposition", "-fvisibility-inlines-hidden")


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "g++")


def model_headers() -> str:
    """A hash of what an extension and the model must agree on."""
    return fingerprint(sorted([*MODEL.rglob("*.hh"), *MODEL.rglob("*.def")]))


def code_in(
    folder: Path, suffixes: Sequence[str], pattern: str = "*"
) -> list[Path]:
    """Without the hidden files that editors and archivers leave."""
    return [
        file
        for file in sorted(folder.glob(pattern))
        if file.suffix in suffixes
        and not any(part[0] == "." for part in file.relative_to(folder).parts)
        and file.is_file()
    ]


def digest_of(folder: Path, files: Sequence[Path]) -> str:
    """The same wherever the folder is."""
    names = [ascii(str(file.relative_to(folder))) for file in files]
    return fingerprint([*names, *files])


def compile_in(
    folder: Path,
    what: str,
    command: Sequence[str | Path],
    sources: Sequence[Path],
    after: Sequence[str | Path],
) -> None:
    """Runs COMMAND SOURCES AFTER. An error has the compiler's own message."""
    done = subprocess.run(
        # A name that starts with - or @ would be taken for an option.
        [*command, *(f"./{file.name}" for file in sources), *after],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise InputError(
            f"{what}: {folder} does not compile:\n{done.stderr.rstrip()}"
        )
    print(done.stderr, end="", file=sys.stderr)


def make_new_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot make the folder: {error.strerror}; choose "
            "another name"
        ) from None
