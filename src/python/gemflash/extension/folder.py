"""Turns a user's folder into an extension: its library, and its classes."""

import importlib
import importlib.util
import os
import re
import shutil
import sys
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from ..settings import schema
from ..support.cache import cached, fingerprint
from ..support.compiling import (
    MODEL_FLAGS,
    code_in,
    compile_in,
    compiler,
    digest_of,
    model_headers,
)
from ..support.errors import InputError
from ..support.paths import INCLUDE
from .python_policy import Setting, VictimPolicy, declared, told

_SOURCES = (".cc", ".cpp", ".cxx")
_HEADERS = (".hh", ".hpp", ".h", ".def", ".inc")
_FLAGS = (
    *(*MODEL_FLAGS, "-O2", "-g1", "-Wall", "-fPIC", "-shared"),
    # Two versions of one extension may be loaded side by side.
    "-fvisibility=hidden",
)
# The folder's other Python files may be scripts, which must not be run.
_DEFINES_POLICIES = re.compile(
    rb"^\s*(from|import)\s+gemflash(\.|\s+import\s.*\b)extension\b", re.M
)
_KINDS_OF_SETTING = {bool: "flag", int: "bigCount", float: "real"}


@dataclass(frozen=True)
class Extension:
    """`source` is its folder, as a whole path."""

    name: str
    source: str
    hash: str
    inputs: tuple[str, ...]
    library: str | None
    victim_policies: tuple[type[VictimPolicy], ...]
    settings: tuple[schema.Setting, ...]

    def described(self) -> dict[str, str]:
        """Its entry among a result's `extensions`."""
        return {"kind": "extension", "name": self.name, "hash": self.hash}

    def __reduce__(self) -> Any:
        return load, (self.source,)


Named = str | os.PathLike[str] | Extension


def load(given: Named) -> Extension:
    """Its C++ is compiled once, and kept in the cache until it changes."""
    if isinstance(given, Extension):
        return given
    folder = Path(given).resolve()
    try:
        if not (os.fspath(given) and folder.is_dir()):
            raise InputError(
                f"extension: '{os.fspath(given)}' is no folder; give the "
                "folder that has your files, as `gemflash new` makes one"
            )
        if "=" in folder.name or not str(folder).isprintable():
            raise InputError(
                f"extension: {str(folder)!r}: rename the folder, without = or "
                "characters that cannot be printed"
            )
        return _loaded(folder)
    except OSError as error:
        raise InputError(
            f"extension: cannot read {error.filename}: {error.strerror}"
        ) from None


def _loaded(folder: Path) -> Extension:
    sources = code_in(folder, _SOURCES)
    scripts = [
        file
        for file in code_in(folder, [".py"], "**/*")
        if not file.name.startswith("test_")
    ]
    modules = [
        file
        for file in scripts
        if file.parent == folder
        and _DEFINES_POLICIES.search(file.read_bytes())
    ]
    if not (sources or modules):
        raise InputError(
            f"extension: {folder} has no .cc file, and no .py file that "
            "imports gemflash.extension; see `gemflash new --help`"
        )
    # Any of these may be included.
    code = code_in(folder, _SOURCES + _HEADERS, "**/*") if sources else []
    files = sorted(code + (scripts if modules else []))
    digest = digest_of(folder, files)
    policies = _imported(folder, modules, digest)
    settings = [each for file in code for each in schema.declared_in(file)]
    # A subclass has its parent's settings too.
    in_python = {
        id(each): each
        for policy in policies
        for each in declared(policy, Setting).values()
    }
    settings += [_in_schema(each, folder) for each in in_python.values()]
    library = _compiled(folder, sources, code) if sources else None
    return Extension(
        *(folder.name, str(folder), digest, tuple(map(str, files))),
        *(library, policies, tuple(settings)),
    )


def _in_schema(setting: Setting, folder: Path) -> schema.Setting:
    key, default, meaning, least, most = setting
    text = str(default).lower() if type(default) is bool else str(default)
    kind = _KINDS_OF_SETTING.get(type(default), "words")
    return schema.Setting(
        kind, "", key, text, f"{least}..{most}", meaning, folder
    )


def _compiled(folder: Path, sources: list[Path], code: list[Path]) -> str:
    name = "extension.so"

    def build(_: Path, output: Path) -> None:
        if not shutil.which(compiler()[0]):
            raise InputError(
                f"extension: compiling it needs {compiler()[0]} and Boost's "
                "headers; on Debian: apt-get install g++ libboost-dev"
            )
        command = [*compiler(), *_FLAGS, f"-I{INCLUDE}"]
        after = ["-o", str(output / name)]
        compile_in(folder, "extension", command, sources, after)

    key = [digest_of(folder, code), model_headers(), *compiler(), *_FLAGS]
    built = cached(
        "extension",
        fingerprint(key),
        build,
        lambda kept: (kept / name).is_file(),
    )
    return str(built / name)


def _imported(
    folder: Path, files: list[Path], digest: str
) -> tuple[type[VictimPolicy], ...]:
    """As modules of one package, so that `from . import helper` works."""
    package = f"gemflash_extension_{fingerprint([digest, str(folder)])}"
    if files and package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = importlib.util.module_from_spec(spec)
    found: dict[type[VictimPolicy], None] = {}
    for file in files:
        found |= dict.fromkeys(
            member
            for member in vars(_module(package, file)).values()
            if isinstance(member, type)
            and issubclass(member, VictimPolicy)
            and member.registered_as is not None
        )
    return tuple(found)


def _module(package: str, file: Path) -> object:
    # Python trusts its bytecode for a file that changed within one second.
    wrote, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    importlib.invalidate_caches()
    try:
        return importlib.import_module(f"{package}.{file.stem}")
    except (Exception, SystemExit) as error:
        raise InputError(
            f"extension: {file} does not load: {told(error)}"
        ) from None
    finally:
        sys.dont_write_bytecode = wrote
