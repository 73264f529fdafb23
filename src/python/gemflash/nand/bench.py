"""The transaction interface, and the clock that both interfaces share."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..settings import config
from ..support.errors import InputError
from .onfi import OnfiPort
from .values import (
    Address,
    Geometry,
    Outcome,
    checked_address,
    checked_bytes,
    position,
    whole,
)

PRIORITIES = ("ordered", "read", "urgent")
SCHEDULERS = ("die-first", "plane-first")


class Bench:
    """One channel of `drive`, a preset or TOML file, with every block erased.

    Each call returns when its work has ended in simulated time; in a
    `together` block, transactions overlap instead. With `keep_data` off, only
    timing is simulated. `bus_trace` names a CSV file for every bus cycle.
    """

    def __init__(
        self,
        drive: config.DriveSource = None,
        settings: Mapping[str, object] | None = None,
        *,
        seed: int = 1,
        keep_data: bool = True,
        bus_trace: str | os.PathLike[str] | None = None,
    ) -> None:
        from ..support.native import core

        resolved = config.resolve(drive, settings)
        trace = os.fsencode(bus_trace or "")
        with resolved.blamed():
            self._attach(
                core.Bench(resolved, whole("seed", seed), keep_data, trace)
            )

    @classmethod
    def over(cls, model: Any) -> "Bench":
        """For another host, such as gem5, that has the channel already."""
        bench = cls.__new__(cls)
        bench._attach(model)
        return bench

    def _attach(self, model: Any) -> None:
        self._model = model
        self._posted: list[Outcome] = []
        self._overlapping = False
        self.geometry = Geometry(**model.geometry())
        self.onfi = OnfiPort(self._step, self.geometry)

    @property
    def now_ps(self) -> int:
        return int(self._model.time())

    def stats(self) -> dict[str, float]:
        """The channel's statistics, and each die's as "dieN.NAME"."""
        return dict(self._model.readings())

    def reset_stats(self) -> None:
        self._model.reset_stats()

    def delay(self, *, us: float = 0, ns: float = 0, ps: int = 0) -> None:
        """Lets time pass."""
        time = us * 10**6 + ns * 10**3 + ps
        if not (math.isfinite(time) and time >= 0):
            raise InputError(f"delay: cannot wait {time} ps; give 0 or more")
        self._step("delay", [min(round(time), 2**63)])
        if self._overlapping:
            self._model.advance(False)

    @contextmanager
    def together(self) -> Iterator[None]:
        """Its transactions arrive at one instant, unless `delay` parts them.

        So they can share multi-plane and cache commands, and interleave over
        dies. Their outcomes are filled in when the block ends.
        """
        outer, self._overlapping = self._overlapping, True
        try:
            yield
        finally:
            self._overlapping = outer
            if not outer:
                self._finish()

    def read(
        self,
        at: Address,
        *,
        column: int = 0,
        size: int | None = None,
        priority: str = "ordered",
        retry: int = 0,
    ) -> Outcome:
        """Reads `size` bytes, or else the rest of the page.

        With the priority "read" it may pass writes, and suspend them.
        """
        if size is None:
            size = max(self.geometry.page_size - whole("column", column), 1)
        return self._transact(
            "read", at, column, size, priority=priority, retry=retry
        )

    def program(
        self,
        at: Address,
        data: bytes | None = None,
        *,
        column: int = 0,
        slc: bool = False,
        priority: str = "ordered",
    ) -> Outcome:
        """Programs a page; on a one-shot die, the word line that it starts.

        Then `data` has an equal share for each page. With no `data`, the rest
        of each page is sent, as FFh. `slc` uses the block as SLC.
        """
        pages = 1 if slc else self.geometry.word_line_pages
        size = max(self.geometry.page_size - whole("column", column), 1)
        given = b"" if data is None else checked_bytes(data)
        if data is not None:
            size, rest = divmod(len(given), pages)
            if rest:
                raise InputError(
                    f"data: a word line has {pages} pages; give each the same "
                    "number of bytes"
                )
        return self._transact(
            "program", at, column, size, given, slc=slc, priority=priority
        )

    def erase(self, at: Address, *, priority: str = "ordered") -> Outcome:
        """Erases the block that holds `at`."""
        return self._transact("erase", at, priority=priority)

    def copyback(
        self, source: Address, to: Address, *, slc: bool = False
    ) -> Outcome:
        """Moves a page within its plane, with no data on the bus."""
        if checked_address(source).die != checked_address(to).die:
            raise InputError(
                "copyback: no command joins two dies; read and program instead"
            )
        return self._transact("copyback", to, slc=slc, source=source)

    def play(
        self,
        requests: Iterable[tuple[str, int, int | bytes]],
        *,
        scheduler: str = "plane-first",
        depth: int = 1,
    ) -> list[Outcome]:
        """Runs ("read" or "write", offset, size or data), `depth` at a time.

        The scheduler stripes the channel's bytes over its dies and planes.
        Nothing remaps them, so writes must keep the order of a block's pages.
        """
        order = position("scheduler", scheduler, SCHEDULERS)
        if whole("depth", depth) == 0:
            raise InputError("depth: nothing would run; use 1 or more")
        outcomes = []
        with self.together():
            for op, offset, what in requests:
                write = position("op", op, ("read", "write"))
                sized = hasattr(what, "__index__") or not write
                data = b"" if sized else checked_bytes(what)
                size = whole("size", what) if sized else len(data)
                numbers = [write, whole("offset", offset), size, order, depth]
                outcomes.append(self._step("transfer", numbers, data))
        return outcomes

    def _transact(
        self,
        verb: str,
        at: Address,
        column: int = 0,
        size: int = 0,
        data: bytes = b"",
        *,
        slc: bool = False,
        priority: str = "ordered",
        retry: int = 0,
        source: Address | None = None,
    ) -> Outcome:
        numbers = [
            *checked_address(at),
            whole("column", column),
            whole("size", size),
            bool(slc),
            position("priority", priority, PRIORITIES),
            whole("retry", retry, 256),
            *(source or Address())[1:],
        ]
        return self._step(verb, numbers, data)

    def _step(
        self, verb: str, numbers: Sequence[int] = (), data: bytes = b""
    ) -> Outcome:
        if self._overlapping and verb in OnfiPort.VERBS:
            raise InputError(
                f"{verb}: transactions have the bus; send cycles outside the "
                "`together` block"
            )
        self._model.post(verb, numbers, data)
        outcome = Outcome()
        self._posted.append(outcome)
        if not self._overlapping:
            self._finish()
        return outcome

    def _finish(self) -> None:
        self._model.advance(True)
        for outcome, row in zip(
            self._posted, self._model.collect(), strict=True
        ):
            name, outcome.failed, *place = row[:6]
            outcome.start_ps, outcome.end_ps = row[6:8]
            outcome.data = bytes(row[8])
            outcome.done = True
            outcome.violation = None if name == "none" else name
            outcome.address = None if outcome else Address(*place)
        self._posted.clear()
