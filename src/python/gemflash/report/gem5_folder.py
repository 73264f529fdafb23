"""Makes results again from what gem5 left in its output folder."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..extension.chosen import as_shipped
from ..launch.plan import ENDING
from ..results.html.run import Run, value_text
from ..results.result import Result
from ..settings import config
from ..settings.schema import drive_settings
from ..support.errors import InputError
from ..support.native import core

STATS = "stats.txt"
_BEGIN = "---------- Begin Simulation Statistics"
_END = "---------- End Simulation Statistics"
_COMPLETED = ".host.completed"

# Each SimObject's parameters, as config.ini has them, by its path.
Objects = Mapping[str, Mapping[str, str]]


class _Dump(NamedTuple):
    number: int
    total: int
    values: dict[str, float]


def read_folder(folder: Path, dump: int | None) -> list[Run]:
    """A run for each drive. `dump` counts from 1."""
    objects = _objects(folder)
    drives = [
        path
        for path, parameters in objects.items()
        if parameters.get("type") == "FlashController"
    ]
    if not drives:
        raise InputError(
            f"{folder}: this gem5 run had no FlashController; give the "
            "folder of one that had a gemflash drive"
        )
    chosen = _choose_dump(folder / STATS, drives, dump)
    runs = []
    for drive in drives:
        try:
            run = _run_of(folder, objects, drive, chosen)
        except InputError as error:
            raise InputError(f"{folder}: {drive}: {error}") from None
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{folder}: {drive} has no usable {error} in {STATS} or the "
                "configuration; run gem5 again, with this gemflash"
            ) from None
        runs.append(run.renamed(f"{folder} {drive}") if drives[1:] else run)
    return runs


def _objects(folder: Path) -> Objects:
    objects: dict[str, dict[str, str]] = {}
    if (ini := folder / "config.ini").exists():
        section: dict[str, str] = {}
        for line in ini.read_text(errors="replace").splitlines():
            if line.startswith("["):
                section = objects.setdefault(line.strip("[] "), {})
            elif "=" in line:
                name, _, value = line.partition("=")
                section[name] = value
        return objects
    if not (file := folder / "config.json").exists():
        raise InputError(
            f"{folder}: has {STATS}, but neither config.ini nor config.json; "
            "keep one of them with it"
        )
    try:
        return dict(_walk(json.loads(file.read_bytes())))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid JSON: {error}") from None


def _walk(node: Any) -> Iterator[tuple[str, dict[str, str]]]:
    def text(value: Any) -> str:
        if isinstance(value, dict):
            return text(value.get("peer", ""))
        values = value if isinstance(value, list) else [value]
        return " ".join(map(value_text, values))

    if isinstance(node, dict):
        if str(node.get("type")).startswith(("Flash", "Nvme")):
            yield str(node.get("path")), {k: text(v) for k, v in node.items()}
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from _walk(child)


def _dumps(file: Path) -> Iterator[list[str]]:
    """The lines of each dump that is whole."""
    lines: list[str] = []
    with file.open(errors="replace") as opened:
        for line in opened:
            if line.startswith(_BEGIN):
                lines = []
            elif line.startswith(_END):
                yield lines
            else:
                lines.append(line)


def _choose_dump(file: Path, drives: list[str], wanted: int | None) -> _Dump:
    """Dump number `wanted`, or else the last one that has requests.

    The very last is often empty, as scripts reset the statistics before the
    end.
    """
    counts = tuple(f"{drive}{_COMPLETED} " for drive in drives)
    chosen: list[str] = []
    number = total = 0
    seen_requests = False
    for total, lines in enumerate(_dumps(file), 1):
        busy = any(
            line.split()[1:2] != ["0"]
            for line in lines
            if line.startswith(counts)
        )
        if total == wanted or (wanted is None and (busy or not seen_requests)):
            number, chosen = total, lines
        seen_requests |= busy
    if not total:
        raise InputError(
            f"{file}: holds no statistics; let gem5 end, or call "
            "m5.stats.dump()"
        )
    if not number:
        raise InputError(
            f"{file}: has no dump {wanted}; give --dump from 1 to {total}"
        )
    values = {}
    for name, value, *_ in (
        line.split() for line in chosen if "#" in line[2:]
    ):
        try:
            if math.isfinite(figure := float(value)):
                values[name] = figure
        except ValueError:
            # Skip what is not a number. If the drive needs it, its absence is
            # reported later.
            continue
    return _Dump(number, total, values)


def _peers(objects: Objects, path: str, ports: str) -> list[str]:
    return [port.rpartition(".")[0] for port in objects[path][ports].split()]


def _host(objects: Objects, drive: str) -> Mapping[str, str]:
    port = objects[drive].get("host_port", "")
    return objects.get(port.rpartition(".")[0], {})


def _settings(objects: Objects, drive: str) -> config.Settings:
    """A drive's settings, from its controller and first channel and die."""
    channel = _peers(objects, drive, "channel_ports")[0]
    nvme = _host(objects, drive)
    owners = {
        "nand": objects[_peers(objects, channel, "die_ports")[0]],
        "channel": objects[channel],
        "nvme": nvme if nvme.get("type") == "NvmeSsd" else {},
    }
    settings = config.Settings()
    for key, setting in drive_settings().items():
        file = setting.file
        owner = owners.get(file.parent.name, objects[drive])
        if file.suffix == ".def" and setting.field in owner:
            settings.put(key, owner[setting.field])
    for owner in objects[drive], objects[channel]:
        for option in owner.get("policy_options", "").split():
            key, _, value = option.partition("=")
            settings.put(key, value)
    theirs = objects[drive].get("extension_options", "")
    settings.update(re.findall(r"(?:^| )(\w+\.[\w.]+)=(\S*)", theirs))
    return settings


def _extensions(controller: Mapping[str, str]) -> list[dict[str, str]]:
    hashes = re.findall(
        r"hash:(.+?)=(\w+)", controller.get("extension_options", "")
    )
    # The folder has only the path of a firmware's ELF file.
    return [
        {"kind": "firmware", "name": elf, "hash": ""}
        for elf in filter(None, [controller.get("firmware")])
    ] + [
        {"kind": "extension", "name": name, "hash": digest}
        for name, digest in hashes
    ]


def _readings(
    objects: Objects, drive: str, values: Mapping[str, float]
) -> dict[str, float]:
    prefixes = {drive: ""}
    for i, channel in enumerate(_peers(objects, drive, "channel_ports")):
        prefixes[channel] = f"channel{i}."
        for j, die in enumerate(_peers(objects, channel, "die_ports")):
            prefixes[die] = f"channel{i}.die{j}."
    readings = {}
    for name, value in values.items():
        owner = name
        while owner and owner not in objects:
            owner = owner.rpartition(".")[0]
        if owner in prefixes:
            readings[prefixes[owner] + name[len(owner) + 1 :]] = value
    return readings


def _ending(folder: Path, readings: Mapping[str, float]) -> Any:
    """The fuller readings that `gemflash linux` and `se` leave, or None.

    They are used only if they describe the same requests as `readings`.
    """
    try:
        kept = json.loads((folder / ENDING).read_bytes())["readings"]
        names = ("host.completed", "host.time", "host.bytes_read")
        return kept if all(kept[n] == readings[n] for n in names) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _run_of(folder: Path, objects: Objects, drive: str, dump: _Dump) -> Run:
    settings = _settings(objects, drive)
    readings = _readings(objects, drive, dump.values)
    notes = []
    if dump.total > 1:
        notes.append(
            f"This is dump {dump.number} of the {dump.total} in {STATS}; "
            "--dump chooses another."
        )
    if kept := _ending(folder, readings):
        readings = kept
    else:
        shipped = as_shipped(settings)
        image = objects[drive]["image"] if shipped == settings else ""
        facts = core.Drive.facts(shipped, image)
        readings |= {f"facts.{name}": value for name, value in facts.items()}
        notes.append(
            f"{STATS} has no history or histograms. For those, have the "
            "script save result_of(controller).to_json(), and report on that."
        )
    start = objects[drive]
    result = Result.from_readings(
        readings,
        settings,
        seed=int(start["seed"]),
        precondition=start["precondition"],
        image=start["image"] or None,
        extra={"extensions": _extensions(start)},
        over_nvme=_host(objects, drive).get("type") == "NvmeSsd",
    )
    return Run(str(folder), result.to_dict(), str(folder), tuple(notes))
