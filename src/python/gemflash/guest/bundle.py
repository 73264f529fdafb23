"""A made guest as one file, for a machine that cannot make its own."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..support.cache import cache_root, cached
from ..support.errors import InputError, RunError
from ..support.files import check_writable, replacing
from ..support.steps import run_step
from .debian import PACKAGE_LIST
from .isa import ISAS, X86, Isa
from .kernel import default_kernel, kernel_key
from .loader import default_loader, loader_key
from .tools import default_tools, tools_key

FORMAT = "gemflash guest"
VERSION = 1
_MANIFEST = "guest.json"
_REMEDY = "give a file that gemflash guest pack wrote"


def _keys(isa: Isa) -> dict[str, str]:
    """By its name in the cache, the key of each part of a guest."""
    keys = {"kernel": kernel_key(isa), "tools": tools_key(isa)}
    return keys if isa == X86 else keys | {"loader": loader_key(isa)}


def _folders(isa: Isa) -> dict[str, Path]:
    return {
        part: cache_root() / f"{part}-{key}"
        for part, key in _keys(isa).items()
    }


def make(isa: Isa) -> list[str]:
    """Makes what the cache lacks, and gives the packages' versions."""
    default_loader(isa)
    default_tools(isa)
    default_kernel(isa)
    lists = [folder / PACKAGE_LIST for folder in _folders(isa).values()]
    return [
        line
        for file in lists
        if file.exists()
        for line in file.read_text().splitlines()
    ]


def pack(file: Path, isas: Sequence[Isa]) -> None:
    """Writes a gzipped tar file: guest.json, and a folder ISA/PART."""
    check_writable("FILE", file)
    with tempfile.TemporaryDirectory(prefix="gemflash-") as name:
        tree = Path(name)
        for isa in isas:
            make(isa)
            for part, folder in _folders(isa).items():
                shutil.copytree(folder, tree / isa.name / part, symlinks=True)
        guests = {isa.name: _keys(isa) for isa in isas}
        (tree / _MANIFEST).write_text(
            json.dumps(
                {"format": FORMAT, "version": VERSION, "guests": guests}
            )
        )
        with replacing(file) as partial:
            command = ["tar", "-czf", str(partial.absolute()), "."]
            run_step("Packing the guest", command, tree)


def _guests_in(tree: Path, file: Path) -> dict[str, dict[str, str]]:
    try:
        manifest = json.loads((tree / _MANIFEST).read_text())
        if manifest["format"] == FORMAT and manifest["version"] != VERSION:
            raise InputError(
                f"{file} has version {manifest['version']}, but this gemflash "
                f"reads only {VERSION}; upgrade gemflash"
            )
        guests: dict[str, dict[str, str]] = manifest["guests"]
        if all(
            (tree / name / part).is_dir()
            for name in guests
            for part in _keys(ISAS[name])
        ):
            return guests
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{file} holds no whole guest; {_REMEDY}")


def _keep(source: Path, part: str, key: str) -> None:
    def copy(_: Path, output: Path) -> None:
        shutil.copytree(source, output, symlinks=True, dirs_exist_ok=True)

    cached(part, key, copy)


def install(file: Path) -> Iterator[str]:
    """Fills the cache, and says what became of each guest.

    What is there already stays, since checkpoints may need it.
    """
    with tempfile.TemporaryDirectory(prefix="gemflash-") as name:
        tree = Path(name)
        try:
            # tar writes nothing outside its folder, whatever the names say.
            command = ["tar", "--no-same-owner", "-xzf", str(file.absolute())]
            run_step("Unpacking the guest", command, tree)
        except RunError as error:
            cause = str(error).partition("ends:")[2].split("\n")
            raise InputError(
                f"{file}: {next(filter(None, cause), '')}; {_REMEDY}"
            ) from None
        for isa_name, packed in _guests_in(tree, file).items():
            isa = ISAS[isa_name]
            kept = [p for p, at in _folders(isa).items() if at.is_dir()]
            for part, key in _keys(isa).items():
                _keep(tree / isa_name / part, part, key)
            said = f"{isa_name}: installed"
            if kept:
                said += f", but kept this machine's own {' and '.join(kept)}"
            if packed != _keys(isa):
                said += (
                    "; it comes from another gemflash or GEMFLASH_ARCHIVE, "
                    "and may lack what this one's guest has"
                )
            yield said
