"""Resolves a preset or drive file, and overrides, into every setting."""

import codecs
import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ..support.errors import InputError, placed_by
from ..support.paths import CONFIGS
from .peers import translated
from .schema import Setting, drive_settings

DEFAULT_PRESET = "tlc-nvme"
# The newest version of the drive file format. A file may state its own.
FORMAT = 1
_ABOUT_THE_FILE = ("format", "extends", "description")
_LONGEST_FILE = 1 << 22
_MOST_EXTENDED = 256
_MOST_DOTS = 8
_SETTINGS_OF_FIRST_RELEASE = 162

DriveSource = str | os.PathLike[str] | None


class Settings(dict[str, str]):
    """Each setting's text by key, remembering where it was given."""

    # The drive files that were read, and what presets among them set.
    files: tuple[str, ...] = ()
    preset: Mapping[str, str] = MappingProxyType({})
    # What was lost in reading another simulator's file.
    notes: tuple[str, ...] = ()
    # Those that the drive's extensions declare.
    added: tuple[Setting, ...] = ()

    def __init__(self, added: Iterable[Setting] = ()) -> None:
        self.added = tuple(added)
        super().__init__(
            (key, setting.default) for key, setting in self.declared.items()
        )
        self.origins: dict[str, str] = {}
        self.description = ""

    @property
    def declared(self) -> Mapping[str, Setting]:
        added = {setting.key: setting for setting in self.added}
        return drive_settings() | added if added else drive_settings()

    def __missing__(self, key: str) -> str:
        """Settings that an earlier release pickled lack the later keys."""
        return drive_settings()[key].default

    def put(self, key: str, value: object, origin: str = "") -> None:
        place = f"{origin}: " if origin else ""
        if key not in self:
            raise InputError(
                f"{place}{key}: no such setting; {_nearest_key(key, self)}"
            )
        self[key] = _as_text(value, f"{place}{key}")
        self.origins[key] = place

    def differs_from_default(self, key: str) -> bool:
        return self._differs(key, self.declared[key].default)

    def set_by_user(self, key: str) -> bool:
        """Whether it differs from both its default and its preset's value."""
        return self.differs_from_default(key) and (
            key not in self.preset or self._differs(key, self.preset[key])
        )

    def _differs(self, key: str, text: str) -> bool:
        """By value, so that a result's 6.0 is the default's 6."""
        kind = self.declared[key].kind
        return self[key] != text and _typed(kind, self[key]) != _typed(
            kind, text
        )

    def blamed(self) -> AbstractContextManager[None]:
        """Within this, an error about a setting names its file and line."""
        return placed_by(
            lambda key: self.origins.get(key, "").removesuffix(": ")
        )


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(CONFIGS.glob("drives/*.toml"))}


def resolve(
    drive: DriveSource = None,
    overrides: Mapping[str, object] | None = None,
    added: Iterable[Setting] = (),
) -> Settings:
    """Every setting of a preset or drive file, with `overrides` applied.

    `overrides` has dotted keys, or is nested as a result's `drive` is.
    `added` are the settings that extensions declare.
    """
    settings = Settings(added)
    name = DEFAULT_PRESET if drive is None else drive
    _apply_file(settings, _locate(name, Path(), ""), [])
    given = dict(flatten(overrides or {}))
    if len(given) >= _SETTINGS_OF_FIRST_RELEASE:
        # A result's whole drive. What it lacks did not exist then, so that
        # must be off, whatever the preset has turned on since.
        for key, setting in drive_settings().items():
            settings.put(key, setting.default)
    for key, value in given.items():
        settings.put(key, value)
    return settings


def nested(settings: Mapping[str, str]) -> dict[str, Any]:
    """Checked settings as a tree of typed values, as in a drive file."""
    tree: dict[str, Any] = {}
    declared = getattr(settings, "declared", drive_settings())
    for key, text in settings.items():
        *sections, name = key.split(".")
        table = tree
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = typed(key, text, declared)
    return tree


def typed(
    key: str, text: str, declared: Mapping[str, Setting] | None = None
) -> object:
    """One setting's value. An unknown key's stays text."""
    setting = (declared or drive_settings()).get(key)
    return _typed(setting.kind if setting else "words", text)


def _typed(kind: str, text: str) -> object:
    if kind in ("counts", "reals", "durations"):
        parts = text.split(",") if text.strip() else []
        values = [_typed(kind[:-1], part.strip()) for part in parts]
        return values[0] if kind == "durations" and len(parts) == 1 else values
    if kind in ("count", "bigCount"):
        return int(float(text))
    if kind == "real" and "%" not in text:
        return float(text)
    return text == "true" if kind == "flag" else text


def _as_text(value: object, place: str) -> str:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(_as_text(item, place) for item in value)
    if not isinstance(value, str | int | float):
        raise InputError(
            f"{place}: cannot use {value!r}; give text, a number or a list"
        )
    text = str(value).strip()
    if not text.isprintable():
        raise InputError(f"{place}: {text!r} holds a control character")
    return text


def flatten(
    table: Mapping[str, object], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        key = f"{prefix}{name}"
        deeper = key not in drive_settings() and key.count(".") < _MOST_DOTS
        if isinstance(value, Mapping) and deeper:
            yield from flatten(value, f"{key}.")
        else:
            yield key, value


def _nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word, known, 1, 0.5)), None)


def _nearest_key(key: str, keys: Iterable[str]) -> str:
    last = key.rpartition(".")[2]
    same_name = [other for other in keys if other.endswith(f".{last}")]
    if guess := _nearest(key.lower(), same_name) or (
        same_name[0] if same_name else _nearest(key.lower(), keys)
    ):
        advice = f"did you mean {guess}?"
    else:
        advice = "`gemflash drives reference` lists them all."
    if any(other.startswith(key.partition(".")[0] + ".") for other in keys):
        return advice.removesuffix(".")
    return f"{advice} An extension's settings need --extension"


def _locate(name: str | os.PathLike[str], folder: Path, place: str) -> Path:
    if isinstance(name, str) and name in presets():
        return presets()[name]
    path = folder / name
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on odd names)
        return path
    guess = _nearest(str(name), presets())
    raise InputError(
        f"{place}{name}: no such preset or file; "
        + (f"did you mean {guess}?" if guess else "see `gemflash drives`")
    )


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from None
    if len(data) > _LONGEST_FILE:
        raise InputError(f"{path}: over 4 MiB, so not a drive file")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8; save it so") from None
    return re.sub(r"\r\n?", "\n", text)


def _lines_of_keys(text: str) -> dict[str, int]:
    """The line of each key and section, for errors: tomllib keeps none."""
    lines: dict[str, int] = {}
    section = ""
    for number, line in enumerate(text.split("\n"), 1):
        bare = re.sub(r"""[\s"']""", "", line)
        if header := re.match(r"\[+([\w.-]+)\]", bare):
            section = f"{header[1]}."
            lines.setdefault(header[1], number)
        elif assignment := re.match(r"([\w.-]+)=", bare):
            lines.setdefault(section + assignment[1], number)
    return lines


def _apply_file(settings: Settings, path: Path, extending: list[Path]) -> None:
    text = _read(path)
    settings.files += (str(path),)
    if other := translated(text, str(path)):
        for key, (value, place) in other.settings.items():
            settings.put(key, value, place)
        settings.notes = tuple(other.notes())
        settings.preset = dict(settings)
        return
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        at = re.search(r" \(at line (\d+).*", str(error))
        line = at[1] if at else text.count("\n") + 1
        raise InputError(
            f"{path}:{line}: not valid TOML: {str(error).split(' (at ')[0]}; "
            'note that a value with a unit needs quotes, as in "75us"'
        ) from None
    if not table:
        raise InputError(
            f'{path}: sets nothing; start it with extends = "{DEFAULT_PRESET}"'
        )
    lines = _lines_of_keys(text)

    def origin(key: str) -> str:
        while key and key not in lines:
            key = key.rpartition(".")[0]
        return f"{path}:{lines[key]}" if key else str(path)

    if table.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{origin('format')}: format: this gemflash reads version "
            f"{FORMAT}, not {table['format']!r}; upgrade gemflash"
        )
    if "extends" in table:
        place = f"{origin('extends')}: extends: "
        base = _locate(str(table["extends"]), path.parent, place)
        chain = [*extending, path.resolve()]
        if base.resolve() in chain:
            raise InputError(f"{place}{base} leads back here; break the loop")
        if len(chain) >= _MOST_EXTENDED:
            raise InputError(
                f"{place}the chain is over the limit of {_MOST_EXTENDED} "
                "files; shorten it"
            )
        _apply_file(settings, base, chain)
    settings.description = str(table.get("description", ""))
    for key, value in flatten(table):
        if key.endswith(".extends"):
            raise InputError(
                f"{origin(key)}: extends: move it above the first [section]"
            )
        if key not in _ABOUT_THE_FILE:
            settings.put(key, value, origin(key))
    if path.parent == CONFIGS / "drives":
        settings.preset = dict(settings)
