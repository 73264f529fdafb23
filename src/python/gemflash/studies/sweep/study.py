"""A sweep, from its grid to its results."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from ...extension.chosen import Extensions
from ...settings import config
from ...support.amounts import whole_number
from ...support.cache import cache_root
from ...support.errors import InputError
from ...support.steps import job_count
from ...workload import Workload
from .axes import choices, name_of
from .hosts import Standalone
from .loads import LoadMaker
from .plan import Planner, Point
from .results import Failure, Results, assemble
from .store import Store
from .summary import check_metrics, performance_sign

if TYPE_CHECKING:
    from ...extension.chosen import Given

_MOST_WORKERS = 4096


class Sweep:
    """Every combination of the values in `vary`, checked and ready to run.

    A key is a setting; `drive`, `precondition`, `image`, `shrink` or `seed`;
    `firmware`, for which "none" is the built-in controller;
    a key of the workload's jobs or traces; or `job`, `trace` or `workload`,
    which pick a whole workload. `workload` may also be a function, which is
    given the varied keys that are not the drive's. `host` is `Gem5()` or
    `Linux(...)`. `metrics` add columns, and `performance` is the one that the
    front ranks by. The rest is as for `Drive`, `Drive.run` and
    `studies.designs.cost`.
    """

    def __init__(
        self,
        vary: Mapping[str, Any],
        workload: Workload | LoadMaker = None,
        *,
        drive: config.DriveSource = None,
        settings: Mapping[str, object] | None = None,
        precondition: str = "fill",
        image: str | os.PathLike[str] | None = None,
        seed: int = 1,
        verify: bool | None = None,
        shrink: float = 1,
        firmware: str | os.PathLike[str] | None = None,
        profile: bool = False,
        extensions: "Given" = None,
        requests: int | None = None,
        warmup: int | str | None = None,
        host: Standalone | None = None,
        prices: Mapping[str, float] | None = None,
        metrics: Sequence[str] = (),
        performance: str | None = None,
    ) -> None:
        self._host = host or Standalone()
        self._metrics = [metrics] if isinstance(metrics, str) else [*metrics]
        self._performance = performance
        if performance is not None:
            performance_sign(performance)
        given = workload is not None or requests or warmup
        if given and not self._host.takes_workload:
            raise InputError("the command is the workload; give no other")
        planner = Planner(
            {key: choices(key, values) for key, values in vary.items()},
            workload,
            run_options={"requests": requests, "warmup": warmup},
            drive_options={
                "drive": drive,
                "precondition": precondition,
                "image": image,
                "seed": seed,
                "verify": verify,
                "shrink": shrink,
                "firmware": firmware,
                "profile": profile,
                "extensions": Extensions.of(extensions),
            },
            settings=settings or {},
            host=self._host,
            prices=prices or {},
        )
        self.points = planner.points()
        if planner.sample:
            named = [*self._metrics, performance or "iops"]
            check_metrics(named, planner.sample)

    def run(
        self,
        outdir: str | os.PathLike[str] | None = None,
        *,
        workers: int | None = None,
        scheduler: Any = None,
        fresh: bool = False,
        progress: bool = True,
    ) -> Results:
        """Runs the points that `outdir`, or else the cache, does not hold.

        `workers` points run at once, by default one for each core.
        `scheduler` is the address of a Dask scheduler, or a Dask client.
        `fresh` runs every point. `progress` also reports failed points.
        """
        at_once = whole_number("workers", workers, _MOST_WORKERS)
        if at_once and scheduler is not None:
            raise InputError(
                "workers: a scheduler brings its own; give only one of them"
            )
        store = Store(cache_root() / "sweeps" if outdir is None else outdir)
        store.make()
        runnable = {p.key: p for p in self.points if not p.refusal}
        results = {
            key: None if fresh else store.result(key) for key in runnable
        }
        wanted = {key: p for key, p in runnable.items() if not results[key]}
        errors: dict[str, str] = {}
        named = outdir is not None
        if named:
            store.write_manifest(self._manifest(errors))
        reused = sum(bool(results.get(point.key)) for point in self.points)
        if progress:
            self._announce(reused, store)
        if wanted:
            from .cluster import answers

            if scheduler is None:
                self._host.prepare()
            outdirs = store.folder / "m5out" if named else None
            coming = answers(
                wanted, scheduler, at_once or job_count(), outdirs
            )
            with _bar(len(wanted), progress) as bar, closing(coming):
                for key, answer in coming:
                    if "result" in answer:
                        store.keep(key, answer["result"])
                        results[key] = answer["result"]
                    else:
                        errors[key] = answer["error"]
                        if progress:
                            _report(wanted[key], errors[key], bar)
                    bar.update()
        if named and errors:
            store.write_manifest(self._manifest(errors))
        outcome = assemble(self._manifest(errors), results.get)
        outcome.reused = reused
        return outcome

    def _manifest(self, errors: Mapping[str, str]) -> dict[str, Any]:
        return {
            "metrics": self._metrics,
            "performance": self._performance,
            "points": [
                {
                    "point": point.labels,
                    "key": point.key,
                    "cost": point.cost,
                    "error": point.refusal or errors.get(point.key),
                }
                for point in self.points
            ],
        }

    def _announce(self, reused: int, store: Store) -> None:
        for point in self.points:
            if point.refusal:
                print(
                    f"gemflash: refused: {name_of(point.labels)}: "
                    f"{point.refusal}",
                    file=sys.stderr,
                )
        if reused:
            print(
                f"gemflash: {reused} of {len(self.points)} points are "
                f"already in {store.folder}",
                file=sys.stderr,
            )


def _report(point: Point, error: str, bar: Any) -> None:
    bar.write(f"gemflash: failed: {Failure(point.labels, error)}", sys.stderr)


def _bar(points: int, shown: bool) -> Any:
    from tqdm import tqdm

    return tqdm(
        desc="Points",
        total=points,
        unit="point",
        smoothing=0,
        miniters=1,
        # A log file gets a line now and then instead of a moving bar.
        mininterval=0 if sys.stderr.isatty() else 30,
        disable=not shown,
    )
