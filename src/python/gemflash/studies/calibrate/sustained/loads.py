"""The workloads of a folder of measurements, and how each is replayed."""

from collections.abc import Mapping

from ....drive import Drive
from ....results.result import Result
from ....support.errors import InputError
from ....workload import Job
from ...designs import run_whole
from ..knobs import amount
from ..point import Point

ENDLESS = 10**15
# The study's writers: four of depth 128.
STEADY_DEPTH = 512
_SEQUENTIAL_BYTES = 512 << 10
# Each second the probe reads this often, and writes as often.
_PROBE_READS = 5000
_LOADERS = 6
_LOADER_READ_SHARE = 0.01


class Load(Point):
    """A point that says how it is run. `effort` scales a run's length."""

    start = "steady"

    def __init__(
        self,
        kind: str,
        label: str,
        jobs: list[Job],
        place: str,
        measured: Mapping[str, float | None],
    ) -> None:
        super().__init__(jobs, latency_of="write", place=place, **measured)
        self.kind = kind
        self.name = f"{kind}:{label}"
        self.runs = [job.replace(requests=ENDLESS) for job in jobs]
        self.jobs = [job.to_dict() for job in jobs]

    def simulate(self, drive: Drive, effort: float) -> dict[str, float]:
        return self.figures_of(self.play(drive, effort))

    def play(self, drive: Drive, effort: float) -> Result:
        # Pacing settles within a third of a second, and a buffer must fill.
        buffer = amount("buffer.size", drive.settings["buffer.size"])
        rate = self.measured["iops"]
        warmup = 2 * buffer / 4096 + rate * min(0.3, 0.1 * effort)
        return self._run(drive, 0.4 * effort * rate, warmup)

    def _run(self, drive: Drive, requests: float, warmup: float) -> Result:
        try:
            return run_whole(
                drive,
                self.runs,
                requests=int(requests) + 1,
                warmup=int(warmup) + 1,
            )
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None


class SteadyWrites(Load):
    """Random writes of 4 KiB to the first `share` of a drive, at its limit."""

    start = "workload"

    def __init__(
        self,
        label: str,
        distribution: str,
        share: float,
        place: str,
        measured: Mapping[str, float | None],
        waf: float | None = None,
    ) -> None:
        job = Job(
            places={"": place},
            rw="randwrite",
            iodepth=STEADY_DEPTH // 4,
            numjobs=4,
            size=f"{100 * share:.6g}%",
            random_distribution=distribution,
            scatter=distribution != "random",
        )
        super().__init__("steady", label, [job], place, measured)
        self.waf = waf


class SequentialWrites(Load):
    start = "empty"
    # Its tail comes from how the buffer drains, which nothing here fits.
    weights = {**dict.fromkeys(Point.weights, 0.0), "iops": 0.3}  # noqa: RUF012

    def __init__(
        self,
        size: int,
        depth: int,
        place: str,
        measured: Mapping[str, float | None],
    ) -> None:
        job = Job(places={"": place}, rw="write", bs=size, iodepth=depth)
        super().__init__(
            "sequential", f"{size >> 10}k:{depth}", [job], place, measured
        )
        self.size = size

    @classmethod
    def at(cls, mb_per_s: float, place: str) -> "SequentialWrites":
        iops = mb_per_s * 1e6 / _SEQUENTIAL_BYTES
        return cls(_SEQUENTIAL_BYTES, 1, place, {"iops": iops})

    @property
    def units_per_second(self) -> float:
        return self.measured["iops"] * self.size / 4096

    def play(self, drive: Drive, effort: float) -> Result:
        buffer = amount("buffer.size", drive.settings["buffer.size"])
        requests = max(buffer, 32 << 20) / self.size
        return self._run(drive, 2 * effort * requests, 2 * requests)


class ReadsBesideWrites(Load):
    """A probe's reads, while others write at `loader_iops` each."""

    weights = {  # noqa: RUF012
        **{"iops": 0.0, "mean_us": 0.25, "p50_us": 0.03},
        **{"p99_us": 0.25, "p999_us": 0.02},
    }

    def __init__(
        self,
        offered: float,
        loader_iops: float,
        place: str,
        measured: Mapping[str, float | None],
        *,
        saturated: bool,
        write_us: float | None,
    ) -> None:
        def paced(rw: str, rate: float, **more: object) -> Job:
            return Job(
                places={"": place},
                rw=rw,
                iodepth=64,
                rate_iops=max(1, round(rate)),
                **more,  # type: ignore[arg-type]
            )

        loader_reads = _LOADERS * loader_iops * _LOADER_READ_SHARE
        jobs = [
            paced("randread", _PROBE_READS),
            paced("randwrite", _PROBE_READS),
            paced("randread", loader_reads, rate_process="poisson"),
            paced(
                "randwrite",
                loader_iops * (1 - _LOADER_READ_SHARE),
                rate_process="poisson",
                numjobs=_LOADERS,
            ),
        ]
        kind = "saturated" if saturated else "mixed"
        super().__init__(kind, f"{offered:.0f}", jobs, place, measured)
        self.latency_of = "read"
        self.saturated = saturated
        self.write_us = write_us
        self.rate = self.measured["iops"]
        if not saturated:
            # The drive serves what it is offered, so a match would flatter.
            del self.measured["iops"]

    @staticmethod
    def offered_by(loader_iops: float) -> float:
        return 2 * _PROBE_READS + _LOADERS * loader_iops

    def play(self, drive: Drive, effort: float) -> Result:
        # A 99th percentile needs some thousands of reads.
        seconds = effort * min(1.6, (60_000 / self.rate) ** 0.7)
        return self._run(drive, seconds * self.rate, 0.05 * effort * self.rate)
