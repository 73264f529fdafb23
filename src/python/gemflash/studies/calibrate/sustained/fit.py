"""The fit of a whole drive: its spare, then its times, then its pacing."""

import math
import statistics
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TypeVar

from ....extension.chosen import Extensions
from ....settings import config
from ....support.errors import InputError
from ..knobs import Wanted, amount, bound_doubts, knobs_for
from ..measurements import held_out
from ..outcome import compared
from ..search import search_bar
from ..trials import threads
from . import blueprint
from .bench import USUAL_SHRINK, Bench
from .folder import Measurements, read_folder
from .loads import (
    STEADY_DEPTH,
    Load,
    ReadsBesideWrites,
    SequentialWrites,
    SteadyWrites,
)
from .outcome import WholeDrive
from .search import NoisySearch
from .spare import Amplifications, Spare, reads_for

Kind = TypeVar("Kind", bound=Load)

_FROM_CAPACITY = ("geometry.blocks", "ftl.over_provisioning")
# What is fitted by default, within what today's TLC parts span.
_BY_WRITES = {"nand.t_prog": "300us..8ms"}
_BY_READS = {
    "nand.t_read": "15us..150us",
    "nand.t_suspend": "5us..200us",
    "nand.t_pulse": "30us..900us",
    "nand.t_verify": "20us..1500us",
    "channel.rate": "300MT/s..3200MT/s",
}
# As search.STEPS. Tails are too noisy for a finer one.
_STEPS = (1 / 10, 1 / 12, 1 / 16, 1 / 20, 1 / 28)
_POLICIES = (
    *("ftl.gc", "ftl.d_choice.d", "ftl.steady_passes"),
    *("ftl.separation", "ftl.hot_cold.young"),
)
# A first guess at the time to read a page, over that to program it.
_USUAL_READ_COST = 0.25
# And at a drive's sequential rate over its best steady one, if none is given.
_USUAL_SLOWDOWN = 4
# The search sees no more mixed loads than this, spread over their range.
_MOST_MIXED = 5
# The reported errors come from runs this much longer than the search's.
_LONGER = 3
# And the last trim from runs of several victims, as the rate swings in each.
_LONGEST = 10
# Under even pacing, the 99th percentile over the mean.
_EVEN_TAIL = 1.07


def calibrate_folder(
    folder: Path,
    base: config.DriveSource,
    given: Mapping[str, str],
    *,
    fit: Wanted | None,
    hold_out: float | str | Iterable[str],
    seed: int,
    progress: bool,
    extensions: Extensions,
) -> WholeDrive:
    measured = read_folder(folder)
    if taken := [key for key in _FROM_CAPACITY if key in given]:
        raise InputError(
            f"{taken[0]}: it follows from the folder's capacity and rates; "
            "drop it"
        )
    unseen = held_out(measured.loads, hold_out, seed)
    seen = [load for load in measured.loads if load.name not in unseen]
    if not _of(SteadyWrites, seen):
        raise InputError("hold-out: it names every steady point; leave one")
    assumed = _assumed(measured.capacity, seen, base) | dict(given)
    with (
        threads() as pool,
        tempfile.TemporaryDirectory() as scratch,
        search_bar(len(_STEPS) + 2, progress) as bar,
    ):
        bench = Bench(base, assumed, seed, pool, Path(scratch), extensions)
        bench.on_trial = bar.refresh
        fitting = _Fit(bench, measured, seen, given, fit, pool)
        for step in _STEPS:
            bar.update()
            fitting.advance(step)
        fitting.conclude()
        bar.update()
        simulated = bench.in_full(measured.loads, _LONGER)
    return WholeDrive(
        base,
        {
            key: text
            for key, text in bench.drive().settings.items()
            if key in assumed and key not in fitting.fitted
        },
        fitting.fitted,
        [
            compared(load, ours, load.name in unseen) | {"kind": load.kind}
            for load, ours in zip(measured.loads, simulated, strict=True)
        ],
        measured.notes + fitting.warnings,
        seed,
        "steady",
        extensions,
    )


def _of(kind: type[Kind], loads: Iterable[Load]) -> list[Kind]:
    return [load for load in loads if isinstance(load, kind)]


def _assumed(
    capacity: int, loads: Sequence[Load], base: config.DriveSource
) -> dict[str, object]:
    """A drive that the user has named keeps its shape."""
    paced: dict[str, object] = {"ftl.stripe_dies": 0, "ftl.pacing": "credit"}
    if base is not None:
        return paced
    units = max(
        [load.units_per_second for load in _of(SequentialWrites, loads)]
        or [
            _USUAL_SLOWDOWN
            * statistics.median(
                load.measured["iops"] for load in _of(SteadyWrites, loads)
            )
        ]
    )
    return blueprint.shape_for(capacity, 4096 * units) | paced


class _Fit:
    """Puts what it finds in the bench's settings, and in `fitted`."""

    def __init__(
        self,
        bench: Bench,
        measured: Measurements,
        loads: Sequence[Load],
        given: Mapping[str, str],
        wanted: Wanted | None,
        pool: Executor,
    ) -> None:
        self.fitted: dict[str, dict[str, str]] = {}
        self.warnings: list[str] = []
        self._bench = bench
        self._capacity = measured.capacity
        self._given = given
        self._steady = _of(SteadyWrites, loads)
        self._sequential = _of(SequentialWrites, loads)
        self._mixed = sorted(
            (
                one
                for one in _of(ReadsBesideWrites, loads)
                if not one.saturated
            ),
            key=lambda load: load.rate,
        )
        first = bench.drive()
        self._start = first.settings
        usual = _BY_WRITES | (_BY_READS if self._mixed else {})
        self._wanted = wanted or {
            key: bounds for key, bounds in usual.items() if key not in given
        }
        self._amplifications = Amplifications(
            self._steady,
            blueprint.GROUPS // USUAL_SHRINK,
            {
                key: first.settings[key]
                for key in (
                    *_POLICIES,
                    *(one.key for one in first.settings.added),
                )
            },
            first.seed,
            pool,
            bench.extensions,
        )
        self._spare = self._fit_spare(_USUAL_READ_COST)

    def advance(self, step: float) -> None:
        """Fits the times at the present spare, and then the spare anew."""
        if self._wanted:
            self._fit_times(step)
        if step == _STEPS[0]:
            self._spare = self._fit_spare(self._read_cost())

    def _fit_times(self, step: float) -> None:
        knobs = knobs_for(self._wanted, self._bench.drive().settings)
        if knobs.switches:
            raise InputError(
                f"fit: {next(iter(knobs.switches))}: a folder's fit tries no "
                "lists of values; give one with --set"
            )
        count = min(len(self._mixed), _MOST_MIXED)
        spread = [
            self._mixed[round(at * (len(self._mixed) - 1) / max(1, count - 1))]
            for at in range(count)
        ]
        loads = [self._uniform(), *self._sequential[:1], *spread]
        search = NoisySearch(self._bench, loads, knobs.dials, {})
        search.advance(step)
        found = search.changes()
        for dial in knobs.dials:
            self._keep(dial.key, found[dial.key], dial.bounds())
        self.warnings = list(bound_doubts(knobs, found))

    def conclude(self) -> None:
        if self._spare.at_bound:
            self.warnings.append(
                "the spare ended at a bound; check the rates and their units"
            )
        self._fit_period()
        self._fit_write_latency()
        if "nand.t_prog" in self.fitted:
            self._trim_program_time()

    def _keep(self, key: str, value: object, bounds: str) -> None:
        self._bench.settings[key] = value
        self.fitted[key] = {
            "value": str(value),
            "start": self._start[key],
            "bounds": bounds,
        }

    def _uniform(self) -> SteadyWrites:
        """Uniform writes at the rate that all the patterns together give."""
        measured = {"iops": self._spare.uniform_iops}
        return SteadyWrites(
            "uniform", "random", 1, self._steady[0].place, measured
        )

    def _fit_spare(self, read_cost: float) -> Spare:
        facts = self._bench.drive().facts
        parity = facts["stripe_dies"] / (
            facts["stripe_dies"] - facts["parity"]
        )
        spare = self._amplifications.fit(self._sequential, read_cost, parity)
        room = blueprint.room_for(self._capacity, spare.effective, facts)
        for key, value in room.items():
            self._keep(key, value, "what gives the capacity and the spare")
        return spare

    def _read_cost(self) -> float:
        """What the fitted flash gives, for the guess of _USUAL_READ_COST."""
        sequential = SequentialWrites.at(1000, self._steady[0].place)
        steady, unhindered = self._bench({}, [self._uniform(), sequential])
        slowdown = unhindered["iops"] * sequential.size / 4096 / steady["iops"]
        waf = self._spare.uniform_waf
        return max(0.0, (slowdown - waf) / float(reads_for(waf)))

    def _fit_period(self) -> None:
        """With credit in bursts, a write waits a whole number of periods."""
        tails = [
            (
                STEADY_DEPTH * 1e6 / load.measured["iops"],
                load.measured["p99_us"],
            )
            for load in self._steady
            if "p99_us" in load.measured
        ]
        if not tails or "ftl.credit.period" in self._given:
            return

        def error(period: float) -> float:
            return sum(
                abs(math.log(_tail(mean, period) / p99)) for mean, p99 in tails
            )

        # Bursts must explain the tails much better than even pacing does.
        best = min((p99 for _, p99 in tails), key=error)
        if error(best) < 0.5 * error(0):
            self._keep(
                "ftl.credit.period", f"{best:.0f}us", "the tails of writes"
            )

    def _fit_write_latency(self) -> None:
        key = "firmware.write_latency"
        light = next((one for one in self._mixed if one.write_us), None)
        if light is None or light.write_us is None or key in self._given:
            return
        ours = light.play(
            self._bench.uniform({key: "0"}), 0.3
        ).latency_us.write.p50
        if light.write_us > ours:
            self._keep(
                key, f"{light.write_us - ours:.3g}us", "a light load's writes"
            )

    def _trim_program_time(self) -> None:
        """The search's short runs miss the steady rate by a few percent."""
        key, uniform = "nand.t_prog", self._uniform()
        bounds = self.fitted[key]["bounds"]
        low, high = (amount(key, end) for end in bounds.split(".."))
        for _ in range(2):
            drive = self._bench.uniform(shrink=self._bench.usual_shrink())
            excess = (
                uniform.simulate(drive, _LONGEST)["iops"]
                / uniform.measured["iops"]
            )
            # Programs are about three quarters of the dies' time.
            factor = min(max(excess, 0.8), 1.25) ** (4 / 3)
            times = (
                min(max(amount(key, text) * factor, low), high)
                for text in drive.settings[key].split(",")
            )
            texts = (f"{time / 1e6:.4g}us" for time in times)
            self._keep(key, ",".join(texts), bounds)


def _tail(mean_us: float, period_us: float) -> float:
    even = _EVEN_TAIL * mean_us
    return math.ceil(even / period_us) * period_us if period_us else even
