"""The sections that open and close the page: findings, figures, settings."""

from collections.abc import Iterator, Mapping, Sequence

from . import firmware
from .charts import MICRO
from .markup import Html, figure_text, folded, swatch, table, tag
from .run import Run, flattened
from .wording import finding

FIGURES = {
    "requests.completed": "Requests",
    "seconds": "Simulated seconds",
    "iops": "IOPS",
    "mb_per_s": "MB/s",
    "latency_us.mean": f"Mean latency, {MICRO}s",
    "latency_us.p50": f"p50, {MICRO}s",
    "latency_us.p99": f"p99, {MICRO}s",
    "latency_us.p999": f"p99.9, {MICRO}s",
    "latency_us.max": f"Longest, {MICRO}s",
    "waf": "Write amplification",
    "energy_j": "Flash energy, J",
}


def bottleneck(run: Run) -> str:
    if run.has("bottleneck"):
        return run.text("bottleneck.sentence")
    stages = run.numbers("breakdown_us")
    if not any(stages.values()):
        return "No request waited for anything."
    longest = max(stages, key=lambda stage: stages[stage]).replace("_", " ")
    return (
        "This result is too old to name its bottleneck; a request's longest "
        f"stage is {longest}."
    )


def cautions(run: Run) -> list[str]:
    found = [run.text(one) for one in run.items("warnings")]
    if run.document.get("partial"):
        found.insert(0, "the run was interrupted, so this is only its start")
    return [*(f"Warning: {text}." for text in found), *run.notes]


def summary(runs: Sequence[Run]) -> Iterator[Html]:
    for run in runs:
        yield finding(run, bottleneck(run), named=len(runs) > 1)
        for text in cautions(run):
            yield tag("p", text, class_="caution")
    if len(runs) == 1:
        tiles = (
            tag("div", tag("b", figure_text(runs[0].number(field))), name)
            for field, name in FIGURES.items()
            if runs[0].has(field)
        )
        yield tag("div", *tiles, class_="tiles")
    else:
        yield listing(runs)


def listing(runs: Sequence[Run]) -> Html:
    fields = [name for name in FIGURES if any(run.has(name) for run in runs)]
    rows = [
        (name, *(figure_text(run.optional(field)) for field in fields))
        for run, name in zip(runs, _heads(runs), strict=True)
    ]
    return table(["Run", *(FIGURES[field] for field in fields)], rows)


def _heads(runs: Sequence[Run]) -> list[str]:
    return [
        swatch(run.colour, run.name) if run.colour else run.name
        for run in runs
    ]


def _inputs(run: Run) -> dict[str, str]:
    inputs: dict[str, str] = {}
    if run.has("workload"):
        parts = run.items("workload.parts")
        for number, part in enumerate(parts, 1):
            prefix = f"workload {number}: " if parts[1:] else "workload: "
            inputs |= flattened(run.section(part), prefix)
        for key in ("requests", "warmup"):
            if (value := run.section("workload").get(key)) is not None:
                inputs[key] = str(value)
    for kind in ("firmware", "extension"):
        if names := firmware.names(run, kind):
            inputs[kind] = ", ".join(names)
    return inputs | run.settings() | {"version": run.text("version")}


def settings(runs: Sequence[Run]) -> Iterator[Html]:
    columns = [_inputs(run) for run in runs]

    def rows(
        keys: Sequence[str], of: Sequence[Mapping[str, str]]
    ) -> list[list[str]]:
        return [[key, *(one.get(key, "") for one in of)] for key in keys]

    keys = list(dict.fromkeys(key for one in columns for key in one))
    varied = [k for k in keys if len({one.get(k) for one in columns}) > 1]
    if varied:
        head = ["What differs", *_heads(runs)]
        yield table(head, rows(varied, columns), words=len(head))
    shared = rows([key for key in keys if key not in varied], columns[:1])
    title = "The workload and settings" + " that they share" * (len(runs) > 1)
    yield folded(title, table(["Key", "Value"], shared, words=2))
