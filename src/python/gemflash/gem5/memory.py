"""Flash that is addressed by the byte, for gem5's memory systems."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gem5.components.memory.abstract_memory_system import AbstractMemorySystem
from m5 import objects
from m5.objects import AddrRange, FlashMemory
from m5.util.convert import toMemorySize

from ..support.errors import InputError
from .front import add_numbered, numbered, with_drive
from .platforms.x86.board import describe_memory
from .release import amend
from .syscalls import syscalls_of

PAGE = 4096
GIB = 1 << 30
# An emulated file descriptor has six bits for its device's number; see
# syscall_call.hh.
MOST_DEVICES = 63
# In cycles: some seconds.
RUBY_PATIENCE = 10**10


def _bytes(size: str) -> int:
    try:
        count = int(toMemorySize(size))
    except (TypeError, ValueError):
        count = 0
    if count <= 0 or count % PAGE:
        raise InputError(
            f"size: cannot use {size!r}; give a multiple of 4KiB, as in '1GiB'"
        )
    return count


def _be_patient(board: Any) -> None:
    """Ruby would take a miss of 500,000 cycles for a deadlock."""
    caches = board.get_cache_hierarchy()
    if caches and caches.is_ruby():
        objects.RubySequencer.deadlock_threshold = RUBY_PATIENCE


def make_memory(
    size: str,
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **start: Any,
) -> Any:
    """A FlashMemory from address 0, with its `port` free.

    The other arguments are make_drive's, whose result is the `controller`
    child; `settings` may hold those of `memory` too.
    """
    memory = FlashMemory(range=AddrRange(_bytes(size)))
    return with_drive(memory, drive, settings, start)


class FlashMemorySystem(AbstractMemorySystem):  # type: ignore[misc]
    """A board's main memory. `device` is what make_memory gives."""

    def __init__(
        self,
        size: str,
        drive: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
        **start: Any,
    ) -> None:
        super().__init__()
        self.device = make_memory(size, drive, settings, **start)
        self._size = _bytes(size)

    def incorporate_memory(self, board: Any) -> None:
        """The cache hierarchy connects the port."""
        _be_patient(board)

    def get_mem_ports(self) -> Sequence[tuple[Any, Any]]:
        return [(self.device.range, self.device.port)]

    def get_memory_controllers(self) -> list[Any]:
        return [self.device]

    def get_mem_interfaces(self) -> list[Any]:
        return [self.device]

    def get_size(self) -> int:
        return self._size

    def get_uninterleaved_range(self) -> list[Any]:
        return [self.device.range]

    def set_memory_range(self, ranges: list[Any]) -> None:
        if [each.size() for each in ranges] != [self._size]:
            raise InputError(
                "a FlashMemorySystem takes one range, of its own size"
            )
        self.device.range = ranges[0]


def memories_of(board: Any) -> list[Any]:
    return numbered(board, "flash_memory")


def place_memory(board: Any, memory: Any) -> Any:
    """Puts a memory above the others, as board.flash_memory0 and on."""
    full_system = board.is_workload_set() and board.is_fullsystem()
    if full_system and not hasattr(board, "pc"):
        raise InputError("under Linux, only an X86Board takes such memory")
    syscalls = None if full_system else syscalls_of(board)
    others = memories_of(board)
    if len(others) == MOST_DEVICES:
        raise InputError(f"a board takes at most {MOST_DEVICES} of these")
    taken = [*board.mem_ranges, *(other.range for other in others)]
    # The board puts gem5's own operations at 4 GiB, or just above its RAM.
    top = max(4 * GIB, *(int(each.end) for each in taken))
    memory.range = AddrRange((top // GIB + 1) * GIB, size=memory.range.size())
    # Otherwise gem5 would give its pages to the program as ordinary memory.
    memory.conf_table_reported = False
    add_numbered(board, "flash_memory", memory)
    if syscalls is not None:
        syscalls.devices = [*syscalls.devices, memory.range]
    else:
        describe_memory(board, f"flash_memory{len(others)}", memory.range)
        # So that DMA reaches it too.
        board.mem_ranges = [*board.mem_ranges, memory.range]
    caches = board.get_cache_hierarchy()
    if caches.is_ruby():
        # Ruby makes a directory for each of these.
        entry = (memory.range, memory.port)
        amend(board, "get_mem_ports", lambda ports: [*ports, entry])
    else:
        memory.port = caches.get_mem_side_port()
    _be_patient(board)
    return memory


def attach_memory(
    board: Any,
    size: str,
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **start: Any,
) -> Any:
    """Adds flash above the RAM of a board whose workload is set.

    An emulated program maps it as /dev/dax0.0, then /dev/dax1.0 and on. Linux
    finds it as persistent memory. The other arguments and the result are
    make_memory's.
    """
    return place_memory(board, make_memory(size, drive, settings, **start))
