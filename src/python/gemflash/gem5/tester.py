"""One channel and its dies in gem5, with a script in place of a controller."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import m5
from m5.objects import FlashChannel, FlashDie, FlashTester

from ..nand import Bench
from ..settings.config import resolve
from ..support.errors import InputError, RunError


def make_tester(
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """A FlashTester over `channel.die[d]`, which are one channel of `drive`.

    `options` takes the tester's seed, keep_data and bus_trace.
    """
    texts = resolve(drive, settings)
    tester = FlashTester(**options)
    tester.channel = channel = FlashChannel().configure(texts)
    tester.channel_port = channel.controller_port
    count = int(channel.ways) * int(channel.dies)
    channel.die = [FlashDie().configure(texts) for _ in range(count)]
    for die in channel.die:
        channel.die_ports = die.channel_port
    return tester


def bench_of(tester: Any) -> Bench:
    """The `gemflash.nand` interface. Its calls run gem5 until they end."""
    if not tester._ccObject:
        raise InputError("bench_of: call m5.instantiate() first")
    # The first simulate() resets the statistics, so it must come before work.
    m5.simulate(0)
    return Bench.over(_InGem5(tester))


class _InGem5:
    """Stands in for the compiled bench of the standalone package."""

    def __init__(self, tester: Any) -> None:
        self._tester = tester
        self.collect = tester.collect
        self.geometry = tester.geometry
        self.readings = tester.readings
        self.time = m5.curTick
        self.reset_stats = m5.stats.reset

    def post(self, verb: str, numbers: Sequence[int], data: bytes) -> None:
        if problem := self._tester.post(verb, numbers, data):
            raise InputError(problem)

    def advance(self, drain: bool) -> None:
        self._tester.release(drain)
        cause = m5.simulate().getCause()
        if not self._tester.idle():
            raise RunError(f"gem5 stopped before the step ended: {cause}")
