"""Turns the dies' operations and the bus's cycles into tracks of slices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..nand.trace import BusTrace, Row

# Status reads that are at most this many ps apart share one slice.
_LONGEST_TURN_ROUND = 250_000
_READS = ("read", "copyback")
_PROGRAMS = ("program", "copyback")
_WRITES = (*_PROGRAMS, "erase")
# By opcode: the slice that it opens, and the operations that it may serve.
_OPENERS: dict[int, tuple[str, tuple[str, ...]]] = {
    0x00: ("read command", _READS),
    0x06: ("select output", ("read",)),
    0x3F: ("read command", _READS),
    0x60: ("erase command", ("erase",)),
    0x61: ("suspend", _WRITES),
    0x70: ("status", ()),
    0x78: ("status", ()),
    0x80: ("program command", _PROGRAMS),
    0x85: ("program command", _PROGRAMS),
    0xA2: ("SLC prefix", _PROGRAMS),
    0xD2: ("resume", _WRITES),
    0xD5: ("set retry level", _READS),
}
_DATA = {"din": ("data in", ("program",)), "dout": ("data out", ("read",))}


class Operation(NamedTuple):
    """On one plane, from when its die took it up. Times are in ps."""

    channel: int
    die: int
    start: int
    end: int
    kind: str
    cause: str
    retry: int
    plane: int
    block: int
    page: int
    # Who it was for; no tenant for the drive's own work.
    tenant: int | None = None
    placement: int = 0


class Request(NamedTuple):
    """From when the drive had it until it was complete. Times are in ps."""

    start: int
    end: int
    op: str
    offset: int
    bytes: int
    tenant: int


@dataclass(slots=True)
class Slice:
    name: str
    start: int
    end: int
    details: dict[str, int | str] = field(default_factory=dict)
    # In order, within this one, and apart from each other.
    children: list["Slice"] = field(default_factory=list)


class Track(NamedTuple):
    name: str
    # In order, and apart from each other.
    slices: list[Slice]


def _in_lanes(slices: Iterable[Slice]) -> list[list[Slice]]:
    """Spreads slices, in order of start, so that none overlap in a lane."""
    lanes: list[list[Slice]] = [[]]
    for one in slices:
        free = (a for a in lanes if not a or a[-1].end <= one.start)
        if (lane := next(free, None)) is None:
            lanes.append(lane := [])
        lane.append(one)
    return lanes


class _Command:
    """Operations of one kind that a die took up together."""

    def __init__(self, members: list[Operation]) -> None:
        first = members[0]
        self.kind = first.kind
        self.causes = {one.cause for one in members}
        self.planes = {one.plane for one in members}
        causes = sorted(self.causes) + ["retry"] * bool(first.retry)
        places = sorted((m.plane, m.block, m.page) for m in members)
        details: dict[str, int | str] = {
            name: ", ".join(str(place[index]) for place in places)
            for index, name in enumerate(("plane", "block", "page"))
        }
        if first.retry:
            details["retry"] = first.retry
        if tenants := {m.tenant for m in members if m.tenant is not None}:
            details["tenant"] = ", ".join(map(str, sorted(tenants)))
        self.slice = Slice(
            f"{first.kind} ({', '.join(causes)})",
            first.start,
            max(one.end for one in members),
            details,
        )

    def nest(self, name: str, start: int, end: int) -> None:
        children = self.slice.children
        if children:
            # A suspend ends a busy time sooner than the die had planned.
            children[-1].end = min(children[-1].end, start)
        children.append(Slice(name, start, min(end, self.slice.end)))


class _Die:
    def __init__(
        self, operations: Iterable[Operation], independent_planes: bool
    ) -> None:
        together = defaultdict(list)
        for one in operations:
            alone = independent_planes and one.kind == "read"
            together[one.start, one.kind, one.plane if alone else 0].append(
                one
            )
        self.commands = [_Command(together[key]) for key in sorted(together)]
        self._later = self.commands[::-1]
        self._active: list[_Command] = []
        # The kinds that the last opcode sent to it may have served.
        self.serving: tuple[str, ...] = ()

    def active(self, time: int) -> list[_Command]:
        """The operations under way that the last opcode may serve.

        The oldest comes first. `time` must not go back between calls.
        """
        while self._later and self._later[-1].slice.start <= time:
            self._active.append(self._later.pop())
        self._active = [one for one in self._active if one.slice.end > time]
        return [one for one in self._active if one.kind in self.serving]

    def lanes(self) -> list[list[Slice]]:
        """Suspends, cache commands and independent planes need several."""
        return _in_lanes(command.slice for command in self.commands)


class _Channel:
    def __init__(self, dies: list[_Die], dies_per_way: int) -> None:
        self.dies = dies
        self.slices: list[Slice] = []
        self._dies_per_way = dies_per_way
        # What the last slice is, without its cause.
        self._doing = ""

    def take(self, row: Row) -> None:
        index = row.way * self._dies_per_way + row.die
        die = self.dies[index]
        if row.kind == "cmd" and row.value in _OPENERS:
            name, kinds = _OPENERS[row.value]
            if name == "status":
                self._poll(row)
            else:
                die.serving = kinds
                self._open(name, row, index)
        elif row.kind == "busy":
            mine = [
                one
                for one in die.active(row.start)
                if row.value < 0 or row.value in one.planes
            ]
            if mine:
                mine[-1].nest("busy", row.start, row.end)
        elif row.kind in _DATA and self._doing != "set retry level":
            self._move(row, index)
        elif row.kind == "pause":
            if self.slices:
                self.slices[-1].details["paused with bytes left"] = row.value
        elif row.kind == "cmd" and self._doing == "data in":
            self._open("program confirm", row, index)
        elif self.slices:
            self.slices[-1].end = row.end

    def _open(self, name: str, row: Row, index: int) -> None:
        self._doing = name
        active = self.dies[index].active(row.start)
        causes = {cause for one in active for cause in one.causes}
        if len(causes) == 1:
            name += f" ({causes.pop()})"
        self.slices.append(Slice(name, row.start, row.end, {"die": index}))

    def _move(self, row: Row, index: int) -> None:
        die = self.dies[index]
        name, die.serving = _DATA[row.kind]
        self._open(name, row, index)
        self.slices[-1].details["bytes"] = row.value
        if active := die.active(row.start):
            # Data that goes in belongs to the newest operation, and data that
            # comes out to the one that ends next.
            owner = active[-1]
            if row.kind == "dout":
                owner = min(active, key=lambda one: one.slice.end)
            owner.nest(name, row.start, row.end)

    def _poll(self, row: Row) -> None:
        if (
            self._doing != "status"
            or row.start - self.slices[-1].end > _LONGEST_TURN_ROUND
        ):
            self._doing = "status"
            self.slices.append(Slice("status", row.start, row.end))
        details = self.slices[-1].details
        details["reads"] = int(details.get("reads", 0)) + 1


def tracks_of(
    operations: Iterable[Operation],
    cycles: BusTrace,
    start: int,
    end: int,
    *,
    independent_planes: bool,
) -> Iterator[Track]:
    """Each channel, then its dies, cut to the window."""
    by_die = defaultdict(list)
    for one in operations:
        by_die[one.channel, one.die].append(one)
    channels = {
        number: _Channel(
            [
                _Die(by_die[number, i], independent_planes)
                for i in range(shape.ways * shape.dies)
            ],
            shape.dies,
        )
        for number, shape in cycles.shapes.items()
    }
    for row in cycles:
        # The margin keeps whole a command that straddles the end.
        if row.start < end + _LONGEST_TURN_ROUND:
            channels[row.channel].take(row)
    return _named(channels, start, end)


def host_tracks(
    requests: Iterable[Request], start: int, end: int
) -> Iterator[Track]:
    """As many tracks as requests were outstanding at once."""
    slices = [
        Slice(
            *(one.op, one.start, one.end),
            {"offset": one.offset, "bytes": one.bytes, "tenant": one.tenant},
        )
        for one in sorted(requests)
    ]
    for lane, held in enumerate(_in_lanes(_cut(slices, start, end))):
        yield Track("host" + f" +{lane}" * bool(lane), held)


def _named(
    channels: dict[int, _Channel], start: int, end: int
) -> Iterator[Track]:
    for number, channel in channels.items():
        yield Track(f"channel {number}", _cut(channel.slices, start, end))
        for index, die in enumerate(channel.dies):
            for lane, slices in enumerate(die.lanes()):
                name = f"die {number}.{index}" + f" +{lane}" * bool(lane)
                yield Track(name, _cut(slices, start, end))


def _cut(slices: list[Slice], start: int, end: int) -> list[Slice]:
    kept = [one for one in slices if max(one.start, start) < min(one.end, end)]
    for one in kept:
        one.start, one.end = max(one.start, start), min(one.end, end)
        one.children = _cut(one.children, start, end)
    return kept
