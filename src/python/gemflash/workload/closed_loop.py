"""Drives that a Python program works request by request."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from ..results.lengths import length_statistics
from ..results.result import Result
from ..results.zones import STATES
from ..support.errors import InputError
from ..support.native import core
from .player import csv_path

# As the request log has them.
_OPS, _OUTCOMES = core.OPS, core.OUTCOMES
_NUMBER_OF_OP = {
    name: number
    for number, whole in enumerate(_OPS)
    for name in (whole, whole.removeprefix("zone_"))
}
_PS_PER_US = 1e6


class Completion(NamedTuple):
    token: Any
    """As it was given to submit()."""
    op: str
    outcome: str
    """Either "ok" or an error, as the request log names it."""
    latency_us: float
    offset: int
    """For an append, where the drive put it."""


class Zone(NamedTuple):
    state: str
    start: int
    capacity: int
    write_pointer: int


@lru_cache(maxsize=1024)
def _picoseconds(name: str, time: object) -> int:
    return int(core.duration(name, str(time), "0..8640000s"))


class Clock:
    """Simulated time, which every drive that is opened with it shares."""

    def __init__(self) -> None:
        self._loop = core.ClosedLoop()
        self._tokens: dict[int, Any] = {}
        self._cookies = count()

    @property
    def now_us(self) -> float:
        return float(self._loop.now() / _PS_PER_US)

    def wait(self, timeout: str | None = None) -> Completion | None:
        """The next completion of any drive; None if `timeout` passes first."""
        return self._wait(core.ANY_DRIVE, timeout)

    def advance(self, time: str) -> None:
        """Lets a time such as "1ms" pass. Completions keep for wait()."""
        self._loop.advance(_picoseconds("advance", time))

    def _wait(self, drive: int, timeout: str | None) -> Completion | None:
        done = self._loop.wait(
            drive,
            core.NEVER
            if timeout is None
            else _picoseconds("timeout", timeout),
        )
        if done is None:
            return None
        cookie, op, outcome, latency, offset = done
        return Completion(
            self._tokens.pop(cookie),
            _OPS[op],
            _OUTCOMES[outcome],
            latency / _PS_PER_US,
            offset,
        )


class OpenDrive:
    """What `with Drive(...).open() as drive` gives."""

    def __init__(self, clock: Clock, number: int, capacity: int) -> None:
        self.clock = clock
        self.capacity = capacity
        self._number = number
        self._result: Result | None = None

    @property
    def now_us(self) -> float:
        return self.clock.now_us

    @property
    def result(self) -> Result:
        if self._result is None:
            raise InputError("result: it comes once the with block has ended")
        return self._result

    def submit(
        self,
        op: str,
        offset: int = 0,
        size: int = 0,
        token: Any = None,
        *,
        fua: bool = False,
        tenant: int = 0,
        hint: int = 0,
    ) -> None:
        """Starts a "read", "write", "trim" or "flush" now, in bytes.

        A zoned drive also takes "append", "reset", "finish", "open", "close"
        and "offline", for the zone that `offset` lies in. `hint` is a write's
        placement handle, which a separation policy sees too.
        """
        clock = self.clock
        cookie = next(clock._cookies)
        try:
            clock._loop.submit(
                self._number,
                _NUMBER_OF_OP[op],
                offset,
                size,
                fua,
                tenant,
                hint,
                cookie,
            )
        except KeyError:
            raise InputError(
                f"submit: '{op}' is unknown; use one of {', '.join(_OPS)}"
            ) from None
        except TypeError:
            raise InputError(
                f"submit: cannot use offset {offset!r}, size {size!r}, tenant "
                f"{tenant!r} and hint {hint!r}; give whole numbers, the last "
                "two from 0 to 65535"
            ) from None
        clock._tokens[cookie] = token

    def zone(self, number: int) -> Zone:
        """Its state now. Addresses and lengths are in bytes."""
        if not isinstance(number, int) or not 0 <= number < 2**32:
            raise InputError(f"zone: cannot use {number!r}; they count from 0")
        state, *extent = self.clock._loop.zone(self._number, number)
        return Zone(STATES[state], *extent)

    def wait(self, timeout: str | None = None) -> Completion | None:
        """This drive's next completion; None if `timeout` passes first."""
        return self.clock._wait(self._number, timeout)

    def advance(self, time: str) -> None:
        """As its clock's."""
        self.clock.advance(time)


@contextmanager
def opened(
    native: Any,
    capacity: int,
    clock: Clock | None,
    log: str | os.PathLike[str] | None,
    result_from: Callable[[dict[str, Any]], Result],
) -> Iterator[OpenDrive]:
    """At the end it lets the drive finish, and makes the result."""
    clock = clock or Clock()
    with csv_path(log) as path:
        number = clock._loop.open(native, path or b"")
        drive = OpenDrive(clock, number, capacity)
        try:
            yield drive
            clock._loop.finish(number)
        finally:
            clock._loop.close(number)
        lengths = length_statistics(clock._loop.lengths(number))
        drive._result = result_from({"request_length": lengths})
