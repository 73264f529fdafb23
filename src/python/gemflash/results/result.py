"""The result document, made the same way whichever host ran the model."""

import copy
import json
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..settings import config
from ..support.errors import InputError
from ..support.sizes import MB, PS_PER_S
from ..support.version import SCHEMA, __version__
from . import (
    bang,
    doubts,
    endurance,
    phases,
    placement,
    profile,
    series,
    tenants,
    utilisation,
    zones,
)
from .capacity import describe
from .series import LATENCY_POINTS, PS_PER_US

_REQUEST_COUNTS = (
    *("submitted", "completed", "reads", "writes", "trims", "flushes"),
    *("fua_writes", "unmapped_reads", "failed", "bytes_read", "bytes_written"),
)


class Section(dict[str, Any]):
    """A dictionary whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return _wrapped(self[name])
        except KeyError:
            raise AttributeError(f"the result has no '{name}'") from None


def _wrapped(value: Any) -> Any:
    return Section(value) if isinstance(value, dict) else value


class Result:
    """A run's results: `result.iops`, `result.latency_us.p99` and so on."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._document = Section(document)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._document, name)

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._document[name])

    def __repr__(self) -> str:
        return self.summary()

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(dict(self._document))

    def to_json(self) -> str:
        return json.dumps(self._document, indent=2, allow_nan=False)

    def summary(self) -> str:
        from .summary import summarise

        return summarise(self._document)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the page that `gemflash report` does."""
        from .html import page
        from .html.run import checked_run
        from .html.sections import sections_of

        run = checked_run("result 1", self.to_dict()).renamed("this run")
        page.save(page.render("gemflash run", sections_of([run])), path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Result":
        """Reads what `--json` printed."""
        try:
            document = json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path}: cannot read a result: {error}"
            ) from None
        if not isinstance(document, dict) or document.get("schema") != SCHEMA:
            raise InputError(
                f"{path}: not a result of schema {SCHEMA}; save one with "
                "--json, or upgrade gemflash"
            )
        return cls(document)

    @classmethod
    def from_readings(
        cls,
        readings: Mapping[str, float],
        settings: Mapping[str, str],
        *,
        seed: int,
        precondition: str,
        image: str | None = None,
        extra: Mapping[str, Any] | None = None,
        over_nvme: bool = False,
    ) -> "Result":
        """`extra` is the host's own part, such as the workload's."""
        readings, functions = profile.taken_from(readings)
        stats = _tree(readings)
        facts = stats.pop("facts")
        jobs = [job["name"] for job in (extra or {}).get("jobs", [])]
        nvme = settings.get("nvme.tenants", "queue") if over_nvme else None
        name_of = partial(tenants.name_of, jobs=jobs, nvme=nvme)
        cells = stats.pop("series", {})
        by_tenant = cells.pop("tenants", {})
        own = {}
        if table := cells.pop("zones", None):
            own["zones"] = zones.described(table, facts, stats["zones"])
        if table := cells.pop("handles", None):
            own["fdp"] = placement.described(table, facts, stats)
        tables = series.outputs(cells, stats["host"], name_of)
        document = {
            "schema": SCHEMA,
            "version": __version__,
            "seed": seed,
            "precondition": "image" if image else precondition,
            "image": image,
            "drive": config.nested(settings),
            "capacity": describe(facts),
            **_performance(stats),
            **_flash_work(facts, stats),
            **utilisation.outputs(facts, stats),
            **own,
            "extensions": [],
            **({"profile": functions} if functions else {}),
            **(extra or {}),
            "series": tables,
            "stats": stats,
        }
        document["tenants"] = tenants.described(by_tenant, document, name_of)
        if "jobs" in document:
            document["jobs"] = tenants.jobs_with_waf(document)
        document["warnings"] = [
            *document.get("warnings", []),
            *doubts.about(document, facts, settings),
            *tenants.doubts(document, settings),
            *placement.doubts(document),
            *(zones.doubts(own["zones"]) if "zones" in own else ()),
        ]
        # A saved state brings its own stripes, and the result gives those.
        document["drive"]["ftl"] |= doubts.adopted_stripes(facts, settings)
        phases.add_to_bottleneck(document)
        return cls(document)


def _tree(readings: Mapping[str, float]) -> dict[str, Any]:
    """Nests dotted names; "channel3" becomes item 3 of a list "channels"."""
    tree: dict[str, Any] = {}
    for name, value in readings.items():
        *sections, leaf = name.split(".")
        table = tree
        for section in sections:
            if numbered := re.fullmatch(r"(channel|die)(\d+)", section):
                items = table.setdefault(f"{numbered[1]}s", [])
                items += [{} for _ in range(len(items), int(numbered[2]) + 1)]
                table = items[int(numbered[2])]
            else:
                table = table.setdefault(section, {})
        table[leaf] = int(value) if value == int(value) else value
    return tree


def _performance(stats: Mapping[str, Any]) -> dict[str, Any]:
    host = stats["host"]
    seconds = host["time"] / PS_PER_S
    moved = host["bytes_read"] + host["bytes_written"]

    def latency(points: Mapping[str, Any]) -> dict[str, Any]:
        return {name: points[name] / PS_PER_US for name in LATENCY_POINTS}

    return {
        "requests": {name: host[name] for name in _REQUEST_COUNTS},
        "seconds": seconds,
        "iops": host["completed"] / seconds if seconds else 0.0,
        "mb_per_s": moved / MB / seconds if seconds else 0.0,
        "latency_us": {
            **latency(host["latency"]),
            "read": latency(host["latency"]["read"]),
            "write": latency(host["latency"]["write"]),
        },
        # A gem5 that was built with an earlier release has no tail.
        **{
            f"{name}_us": {
                stage: time / PS_PER_US for stage, time in host[name].items()
            }
            for name in ("breakdown", "tail_breakdown")
            if name in host
        },
    }


def _flash_work(
    facts: Mapping[str, Any], stats: Mapping[str, Any]
) -> dict[str, Any]:
    written = stats["host"]["bytes_written"]
    programmed = zones.programmed_bytes(stats)
    dies = [die for channel in stats["channels"] for die in channel["dies"]]
    for channel in stats["channels"]:
        channel["energy"] = _energy_by_stage(channel["dies"])
    energy = _energy_by_stage(dies)
    idle = sum(die["time"]["idle"] for die in dies) / PS_PER_S
    # A host's clock runs before and after the requests, as while Linux boots.
    # Standing by then is no cost of the workload.
    outside = stats["host"].get("time_outside", 0) * len(dies) / PS_PER_S
    if outside and idle:
        share = max(0.0, 1 - outside / idle)
        energy["idle"] *= share
        idle *= share
    waf = programmed / written if written else None
    return {
        "waf": waf,
        "endurance": endurance.rating(facts, waf),
        "energy_j": sum(energy.values()),
        "energy_by_stage_j": energy,
        "design": bang.outputs(facts, stats, idle),
    }


def _energy_by_stage(dies: list[Any]) -> dict[str, float]:
    return {
        stage: float(sum(die["energy"][stage] for die in dies))
        for stage in dies[0]["energy"]
    }
