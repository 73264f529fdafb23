"""Runs a folder's loads on shrunken drives, side by side."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from ....drive import Drive
from ....extension.chosen import Extensions
from ....settings import config
from ....support.cache import fingerprint
from ..search import Changes, Figures
from .loads import Load

# Uniform writes behave alike on any number of groups, so few are quickest.
_GROUPS_FOR_UNIFORM = 14
# Other patterns are judged at this, unless ageing would take too long.
USUAL_SHRINK = 16
_MOST_UNITS_TO_AGE = 90e6


class Bench:
    """`settings` may change between calls. Images are kept in `scratch`."""

    def __init__(
        self,
        base: config.DriveSource,
        settings: Mapping[str, object],
        seed: int,
        pool: Executor,
        scratch: Path,
        extensions: Extensions | None = None,
    ) -> None:
        self.extensions = extensions or Extensions()
        self.settings = dict(settings)
        self.on_trial: Callable[[], object] = lambda: None
        self._base = base
        self._seed = seed
        self._pool = pool
        self._scratch = scratch
        self._known: dict[object, Figures] = {}

    def drive(self, changes: Changes | None = None, **options: Any) -> Drive:
        settings = self.settings | dict(changes or {})
        return Drive(
            self._base,
            settings,
            seed=self._seed,
            extensions=self.extensions,
            **options,
        )

    def most_shrink(self) -> float:
        return float(
            max(1, self.drive().facts["blocks"] / _GROUPS_FOR_UNIFORM)
        )

    def usual_shrink(self) -> float:
        facts = self.drive().facts
        units = facts["physical_bytes"] / facts["unit_bytes"]
        wanted = max(USUAL_SHRINK, units / _MOST_UNITS_TO_AGE)
        return float(min(wanted, self.most_shrink()))

    def uniform(
        self, changes: Changes | None = None, shrink: float | None = None
    ) -> Drive:
        """A small drive in the steady state of uniform writes."""
        shrink = shrink or self.most_shrink()
        aged = self.drive(changes, precondition="steady", shrink=shrink)
        image = self._scratch / fingerprint(aged.shaping())
        if not image.exists():
            aged.save_image(image)
        return self.drive(changes, image=image, shrink=shrink)

    def __call__(self, changes: Changes, loads: Sequence[Any]) -> Figures:
        """Short runs for the search, whose steady writes are uniform."""
        self.on_trial()
        key = (*(self.settings | dict(changes)).items(), *loads)
        if key not in self._known:
            aged = self.uniform(changes)
            empty = self.drive(changes, precondition="empty")
            self._known[key] = list(
                self._pool.map(
                    lambda load: load.simulate(
                        empty if load.start == "empty" else aged, 1
                    ),
                    loads,
                )
            )
        return self._known[key]

    def in_full(self, loads: Sequence[Load], effort: float) -> Figures:
        """Each load from its own start, as a user would replay it."""
        shrink = self.usual_shrink()
        drives = {
            "workload": self.drive(precondition="workload", shrink=shrink),
            "steady": self.uniform(),
            "empty": self.drive(precondition="empty"),
        }

        def simulate(load: Load) -> dict[str, float]:
            self.on_trial()
            return load.simulate(drives[load.start], effort)

        return list(self._pool.map(simulate, loads))
