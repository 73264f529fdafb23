"""Reads whatever holds results: files, folders and Python's own objects."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..results.html.run import REMEDY, Run, checked_run
from ..results.result import Result
from ..studies.sweep import Results, load
from ..studies.sweep.store import FORMAT, MANIFEST
from ..studies.sweep.summary import default_performance
from ..support.errors import InputError
from .gem5_folder import STATS, read_folder

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Study:
    """A sweep. It has a run for each of its results' documents."""

    name: str
    results: Results
    runs: list[Run]


def read(
    source: Any, number: int, name: str | None, dump: int | None
) -> list[Run | Study]:
    """`number` is its place among the sources; `name` replaces its own."""
    found = list(_read(source, f"result {number}", dump))
    if name is None:
        return found
    return [
        replace(one, name=name + f" #{at}" * (len(found) > 1))
        for at, one in enumerate(found, 1)
    ]


def is_gem5(source: str | os.PathLike[str]) -> bool:
    return Path(source).name == STATS or Path(source, STATS).exists()


def _read(source: Any, name: str, dump: int | None) -> Iterator[Run | Study]:
    if isinstance(source, Results):
        yield _study(name, source)
    elif isinstance(source, Result):
        yield _run(name, source.to_dict())
    elif isinstance(source, Mapping | list):
        yield from _documents(name, source)
    elif isinstance(source, str | os.PathLike):
        try:
            yield from _path(Path(source), dump)
        except OSError as error:
            raise InputError(
                f"{error.filename or source}: cannot read: {error.strerror}"
            ) from None
    else:
        raise InputError(
            f"{name}: cannot report on {type(source).__name__}; give a "
            "result, a sweep's results, or a file or folder that has them"
        )


def _path(path: Path, dump: int | None) -> Iterator[Run | Study]:
    if path.name == STATS and path.is_file():
        path = path.parent
    if not path.is_dir():
        document = _json(path)
        if path.name == MANIFEST and isinstance(document, dict):
            yield _study(str(path.parent), load(path.parent))
        else:
            yield from _documents(str(path), document)
    elif (path / STATS).exists():
        yield from read_folder(path, dump)
    elif (path / MANIFEST).exists():
        yield _study(str(path), load(path))
    else:
        raise InputError(
            f"{path}: this folder has neither gem5's {STATS} nor a sweep's "
            f"{MANIFEST}; name one that has, or the result files in it"
        )


def _json(path: Path) -> Any:
    with path.open("rb") as file:
        # A trace, given by mistake, may be larger than memory.
        head = file.read(_HEAD_BYTES)
        if not head.strip():
            raise InputError(f"{path}: is empty; {REMEDY}")
        marks = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"
        if head.lstrip(marks)[:1] not in (b"{", b"["):
            raise InputError(f"{path}: not a result; {REMEDY}")
        try:
            return json.loads(head + file.read())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}:{error.lineno}: not valid JSON ({error.msg}); "
                + REMEDY
            ) from None
        except (ValueError, RecursionError):
            raise InputError(f"{path}: not a result; {REMEDY}") from None


def _documents(name: str, found: Any) -> Iterator[Run | Study]:
    if not isinstance(found, list):
        # A file in a sweep's points/ folder wraps its result.
        kept = found.get("format") == FORMAT and "result" in found
        yield _run(name, found["result"] if kept else found)
        return
    if not found:
        raise InputError(f"{name}: the list holds no result; {REMEDY}")
    runs = _runs(name, found)
    if all(run.has("point") for run in runs):
        documents = [dict(run.document) for run in runs]
        ranked = default_performance(documents)
        yield Study(name, Results(documents, performance=ranked), runs)
    else:
        yield from runs


def _runs(name: str, documents: list[Any]) -> list[Run]:
    return [
        _run(f"{name} #{number}", document)
        for number, document in enumerate(documents, 1)
    ]


def _study(name: str, results: Results) -> Study:
    return Study(name, results, _runs(name, results.documents))


def _run(name: str, document: Any) -> Run:
    if isinstance(document, Result):
        document = document.to_dict()
    return checked_run(name, document)
