"""Turns a fio job file into jobs. It opens no file that a job would use."""

import difflib
import os
import re
from pathlib import Path
from typing import NoReturn

from ...support.amounts import read_fio_size
from ...support.errors import InputError
from ...support.opening import shown
from ..traces.trace import Trace
from . import fio_keys as keys
from .fio_file import Entry, Section, expanded, sections_of
from .job import Job, job_settings

_AMOUNT = re.compile(
    r"0x([\da-f]{1,16})\b|(?<![\d.])(\d{1,19})\s?([kmgtp])(i?)b?\b",
    re.IGNORECASE,
)
_MICROSECONDS = {
    name: scale
    for names, scale in {
        ("us", "usec"): 1,
        ("ms", "msec"): 10**3,
        ("", "s", "sec"): 10**6,
        ("m", "min"): 60 * 10**6,
        ("h",): 3600 * 10**6,
        ("d",): 86400 * 10**6,
    }.items()
    for name in names
}
_REPLAY_KEYS = {"read_iolog", "replay_no_stall", "replay_time_scale"}
_OWN_KEYS = {"name", "kb_base", "bsrange", "rwmixwrite", *_REPLAY_KEYS}
_MOST_RANGE_SIZES = 4096
_FILE_ALIGNMENT = 1 << 20


def read_fio(
    path: str | os.PathLike[str], *, wrap: bool = False, **overrides: object
) -> list[Job | Trace]:
    """The file's jobs. `overrides` replace keys in every one of them.

    `wrap` is for the logs that `read_iolog` names.
    """
    name = os.fspath(path)
    sections = sections_of(name)
    for section in sections:
        for key, value in overrides.items():
            if key == "bs":
                section.entries.pop("bssplit", None)
                section.entries.pop("bsrange", None)
            section.entries.pop(key, None)
            section.entries[key] = Entry(str(value), f"--{key}")
    drafts = [Draft(section) for section in sections]
    notes = _place_files([d for d in drafts if "read_iolog" not in d.values])
    parts: list[Job | Trace] = []
    for draft in drafts:
        if "read_iolog" in draft.values:
            parts += draft.replays(Path(name).parent, wrap=wrap)
        else:
            parts.append(draft.job())
        notes += draft.notes
    if ignored := sorted({key for draft in drafts for key in draft.ignored}):
        notes.insert(
            0, f"ignored, as they concern the host: {', '.join(ignored)}"
        )
    parts[0].notes = tuple(f"{name}: {note}" for note in dict.fromkeys(notes))
    return parts


class Draft:
    """A section of a job file, with its values put in the model's terms."""

    def __init__(self, section: Section) -> None:
        self.section = section
        self.notes: list[str] = []
        self.ignored: list[str] = []
        # fio's defaults, where ours differ.
        self.values = {"rw": "read", "norandommap": "0", "loops": "1"}
        for key, entry in section.entries.items():
            if keys.HOST_ONLY.fullmatch(key) or self._harmless(key):
                self.ignored.append(key)
            elif key in _OWN_KEYS or key in job_settings():
                self._take(key, expanded(entry))
            else:
                known = [*job_settings(), *_OWN_KEYS, *keys.ALIASES]
                near = difflib.get_close_matches(key, known, 1, 0.8)
                self.refuse(
                    key,
                    "this key is not supported, and may change the I/O; "
                    + (f"did you mean {near[0]}?" if near else "remove it"),
                )
        self.name = self.values.pop("name", section.name)
        self._heed_host()

    def given(self, key: str) -> str:
        entry = self.section.entries.get(key)
        return entry.value if entry else ""

    def refuse(self, key: str, problem: str) -> NoReturn:
        place = self.section.entries[key].place
        raise InputError(f"{place}: {shown(key)}: {problem}")

    def _harmless(self, key: str) -> bool:
        if key == "verify" and self.given("do_verify") == "0":
            return True
        return self.given(key) in keys.HARMLESS.get(key, ())

    def _take(self, key: str, value: str) -> None:
        if key in keys.SIZES:
            value = _AMOUNT.sub(self._amount, value)
        if key in keys.TIMES:
            time = re.fullmatch(
                r"(\d{1,15}(?:\.\d+)?) ?([a-z]*)", value.lower()
            )
            if not time or time[2] not in _MICROSECONDS:
                self.refuse(
                    key, "cannot read it; write a time such as 60 or 2m"
                )
            value = f"{round(float(time[1]) * _MICROSECONDS[time[2]])}us"
        elif key == "rwmixwrite":
            key, value = "rwmixread", str(100 - self._number(key, value, 100))
        elif key == "bsrange":
            key, value = (
                "bssplit",
                ",".join(map(self._range, value.split(","))),
            )
        elif key == "sync":
            value = {"none": "0", "sync": "1", "dsync": "1"}.get(value, value)
        elif key == "randseed" and re.fullmatch(r"0x[\da-fA-F]{1,12}", value):
            value = str(int(value, 16))
        if key != "kb_base":
            self.values[key] = value
        elif value not in ("1000", "1024"):
            self.refuse(key, "use 1000 or 1024")

    def _amount(self, match: re.Match[str]) -> str:
        if match[1]:
            return str(int(match[1], 16))
        # Unless kb_base is 1000, fio takes k for 1024 and Ki for 1000.
        binary = bool(match[4]) == (self.given("kb_base") == "1000")
        power = "kmgtp".index(match[3].lower()) + 1
        if binary:
            return f"{match[2]}{match[3].lower()}"
        return str(int(match[2]) * 1000**power)

    def _number(self, key: str, text: str, most: int) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) > most:
            self.refuse(key, f"use a whole number from 0 to {most}")
        return int(text)

    def _range(self, text: str) -> str:
        """Turns a bsrange into a bssplit of equally likely sizes.

        As in fio, the sizes are the multiples of the least one.
        """
        ends = sorted(bytes_of(end) or 0 for end in re.split("[-:]", text))
        if len(ends) != 2 or not 0 < ends[1] <= ends[0] * _MOST_RANGE_SIZES:
            self.refuse(
                "bsrange",
                "write a range such as 4k-64k, whose ends are at most "
                f"{_MOST_RANGE_SIZES} times apart",
            )
        return ":".join(map(str, range(ends[0], ends[1] + 1, ends[0])))

    def _heed_host(self) -> None:
        """Applies or refuses the keys about the host that affect the I/O."""
        engine = self.given("ioengine")
        if keys.OTHER_ENGINES.fullmatch(engine):
            self.refuse("ioengine", f"{engine} does no block I/O; use libaio")
        if engine in keys.BLOCKING_ENGINES and self.given("iodepth") not in (
            "",
            "1",
        ):
            self.values["iodepth"] = "1"
            self.notes.append(
                f"ioengine={engine} waits for each request, so the depth is "
                "1, as in fio; use libaio for more"
            )
        if re.search(r"(?<!\\):", self.given("filename")):
            self.refuse("filename", "a job has one file here; name only one")
        if self.given("direct") == "0" or self.given("buffered") == "1":
            self.notes.append("there is no page cache: all I/O is direct")
        if self.values.get("ramp_time", "0us") != "0us":
            self.notes.append(
                "ramp_time is left out of each job's results but not of the "
                "drive's; --warmup leaves a time out of both"
            )

    def job(self) -> Job:
        for key in _REPLAY_KEYS & self.values.keys():
            self.refuse(key, "it needs read_iolog; add that, or remove it")
        entries = self.section.entries
        places = {key: entry.place for key, entry in entries.items()}
        places[""] = self.section.place
        return Job(self.name, places=places, **self.values)

    def replays(self, folder: Path, *, wrap: bool) -> list[Trace]:
        for key in keys.TIMES | {"time_based", "rate", "rate_iops", "fsync"}:
            if key in self.values:
                self.refuse(key, "it cannot go with read_iolog; remove it")

        def number(key: str, default: int, most: int) -> int:
            text = self.values.get(key)
            return default if text is None else self._number(key, text, most)

        log = Path(self.values["read_iolog"])
        # fio looks in the working directory.
        log = log if os.path.exists(log) else folder / log  # noqa: PTH110
        depth = number("iodepth", 1, 65536)
        untimed = number("replay_no_stall", 0, 1)
        scale = number("replay_time_scale", 100, 10**6)
        copies = number("numjobs", 1, 64)
        if not copies:
            self.refuse("numjobs", "0 would do nothing; use 1 or more")
        try:
            untimed = untimed or not Trace(log).scan(keep=False).timed
            return [
                Trace(
                    log,
                    name=f"{self.name}.{copy}" if copies > 1 else self.name,
                    iodepth=depth if untimed else None,
                    speed=1 if untimed else scale / 100,
                    loops=number("loops", 1, 10**9),
                    requests=number("number_ios", 0, 10**9) or None,
                    stonewall=bool(number("stonewall", 0, 1)) and copy == 0,
                    wrap=wrap,
                )
                for copy in range(copies)
            ]
        except InputError as error:
            self.refuse("read_iolog", str(error))


def bytes_of(text: str) -> int | None:
    """None unless it is digits and perhaps a unit: 4k, but not 1.5g or 50%."""
    plain = re.fullmatch(r"\s*[0-9]+[a-zA-Z]*\s*", text)
    return read_fio_size(text) if plain else None


def _place_files(drafts: list[Draft]) -> list[str]:
    """Gives each of fio's files a region of its own.

    Jobs that name one file share it. Without a name, each copy has its own.
    """
    sizes: dict[object, int] = {}
    placed = []
    for draft in drafts:
        values = draft.values
        named = draft.given("filename")
        file: object = (draft.given("directory"), named) if named else draft
        size, offset, step, copies = (
            bytes_of(values.get(key, default))
            for key, default in (
                ("size", ""),
                ("offset", "0"),
                ("offset_increment", "0"),
                ("numjobs", "1"),
            )
        )
        if size is None or offset is None or step is None or not copies:
            return [
                "without a size in bytes for each, its files all cover the "
                "same addresses"
            ] * (len({each.given("filename") for each in drafts}) > 1)
        step += 0 if named else _rounded(offset + size)
        end = _rounded(offset + size + step * (copies - 1))
        sizes[file] = max(sizes.get(file, 0), end)
        placed.append((values, file, offset, step * (copies > 1)))
    starts = {}
    total = 0
    for file, size in sizes.items():
        starts[file] = total
        total += size
    moved = False
    for values, file, offset, step in placed:
        if starts[file]:
            values["offset"] = str(starts[file] + offset)
        if step:
            values["offset_increment"] = str(step)
        moved |= bool(starts[file] or (step and isinstance(file, Draft)))
    return ["its files are laid side by side on the drive"] * moved


def _rounded(size: int) -> int:
    return -(-size // _FILE_ALIGNMENT) * _FILE_ALIGNMENT
