"""The ONFI interface: opcodes, address bytes, data and status."""

from collections.abc import Callable, Sequence

from ..support.errors import InputError
from .values import (
    Address,
    Geometry,
    Outcome,
    checked_address,
    checked_bytes,
    whole,
)

Step = Callable[[str, Sequence[int], bytes], Outcome]


class OnfiPort:
    """The channel's wires. The protocol's own waits, such as tWB and tADL,
    are put in for you; waiting until a die is ready is your job.
    """

    VERBS = ("enable", "command", "address", "din", "dout", "wait")
    # The bits of the status byte.
    FAIL, FAIL_BEFORE, SUSPENDED = 0x01, 0x02, 0x04
    ARRAY_READY, READY, WRITABLE = 0x20, 0x40, 0x80

    def __init__(self, step: Step, geometry: Geometry) -> None:
        self._step = step
        self._geometry = geometry

    def enable(self, way: int) -> Outcome:
        """Lowers one way's chip enable. At first it is way 0's."""
        return self._step("enable", [whole("way", way)], b"")

    def command(self, opcode: int) -> Outcome:
        return self._step("command", [whole("opcode", opcode, 256)], b"")

    def address(self, cycles: bytes) -> Outcome:
        """Sends address bytes, such as `column(0) + row(at)`."""
        return self._step("address", [], checked_bytes(cycles))

    def write(self, data: bytes) -> Outcome:
        return self._step("din", [], checked_bytes(data))

    def read(self, size: int) -> Outcome:
        return self._step("dout", [whole("size", size)], b"")

    def wait(self) -> Outcome:
        """Waits for the way's ready/busy pin: until all its dies are ready."""
        return self._step("wait", [], b"")

    def send(
        self, opcode: int, address: bytes = b"", confirm: int | None = None
    ) -> Outcome:
        """An opcode, address and second opcode, as one step."""
        steps = [self.command(opcode)]
        if address:
            steps.append(self.address(address))
        if confirm is not None:
            steps.append(self.command(confirm))
        outcome = next((step for step in steps if not step), steps[0])
        outcome.start_ps, outcome.end_ps = steps[0].start_ps, steps[-1].end_ps
        return outcome

    def status(self, at: Address | None = None) -> int:
        """By 70h; or by 78h, for the die and plane of `at`."""
        if at is None:
            self.send(0x70)
        else:
            self.send(0x78, self.row(at))
        return self.read(1).data[0]

    def column(self, column: int) -> bytes:
        cycles = self._geometry.column_cycles
        return whole("column", column, 256**cycles).to_bytes(cycles, "little")

    def row(self, at: Address) -> bytes:
        """The row cycles. They name a die within its way, but not the way."""
        shape, at = self._geometry, checked_address(at)
        if at.die >= shape.dies:
            raise InputError(
                f"die: there is no die {at.die}; use 0 to {shape.dies - 1}"
            )
        row = at.die % shape.dies_per_way
        for name, count in (
            ("block", shape.blocks),
            ("plane", shape.planes),
            ("page", shape.pages),
        ):
            bits = (count - 1).bit_length()
            row = row << bits | whole(name, getattr(at, name), 1 << bits)
        return row.to_bytes(shape.row_cycles, "little")

    def page(self, at: Address, column: int = 0) -> bytes:
        """The column and row cycles."""
        return self.column(column) + self.row(at)
