"""Cuts a fio job file into sections, each with its globals applied."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...support.errors import InputError
from ...support.opening import CHUNK_BYTES, as_text, opened, peek, shown
from .fio_keys import ALIASES

_MOST_INCLUDES = 32


class Entry(NamedTuple):
    value: str
    # FILE:LINE
    place: str


class Section(NamedTuple):
    name: str
    place: str
    # In the order last written.
    entries: dict[str, Entry]


def _lines(path: str, included: list[str]) -> Iterator[tuple[str, str]]:
    with opened(path, "jobs") as chunks:
        data, _ = peek(as_text(chunks), CHUNK_BYTES + 1)
    if len(data) > CHUNK_BYTES:
        raise InputError(
            f"{path}: it is over the limit of 1 MiB for a job file; if it is "
            "a trace, use --trace"
        )
    text = data.decode("utf-8-sig", "replace")
    for number, whole in enumerate(text.split("\n"), 1):
        place = f"{path}:{number}"
        line = re.split("[;#]", whole, maxsplit=1)[0].strip()
        if line.startswith("include "):
            included.append(line)
            if len(included) > _MOST_INCLUDES:
                raise InputError(
                    f"{place}: more than {_MOST_INCLUDES} files are included; "
                    "see that none includes itself"
                )
            name = line.removeprefix("include ").strip()
            yield from _lines(str(Path(path).parent / name), included)
        elif line:
            yield place, line


def expanded(entry: Entry) -> str:
    """The value, with each ${NAME} taken from the environment."""

    def look_up(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(
                f"{entry.place}: {match[0]} is not set; set it in the "
                "environment, or write the value here"
            )
        return os.environ[match[1]]

    return re.sub(r"\$\{(\w+)\}", look_up, entry.value)


def sections_of(path: str) -> list[Section]:
    shared: dict[str, Entry] = {}
    current = None
    sections = []
    for place, line in _lines(path, []):
        if heading := re.fullmatch(r"\[(.*)\]", line):
            name = shown(heading[1])
            current = shared if name.lower() == "global" else dict(shared)
            if current is not shared:
                sections.append(Section(name, place, current))
            continue
        key, equals, value = (part.strip() for part in line.partition("="))
        if current is None or not re.fullmatch(r"[\w-]+", key):
            raise InputError(
                f"{place}: cannot read this line of a fio job; start with a "
                f"[section], then write KEY=VALUE\n    {shown(line)}"
            )
        key = ALIASES.get(key.lower(), key.lower())
        current.pop(key, None)
        current[key] = Entry(value.strip('"') if equals else "1", place)
    if not sections:
        raise InputError(f"{path}: it has no job; add a section such as [job]")
    return sections
