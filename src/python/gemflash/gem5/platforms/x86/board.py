"""An X86Board's PCI slots and interrupt pins, for NVMe drives."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....support.errors import InputError

# The I/O APIC's pins from 16 up serve PCI, and IDE has the first.
FIRST_PIN, LAST_PIN = 17, 23
SLOTS = LAST_PIN - FIRST_PIN + 1
FIRST_SLOT = 5
# The lowest address for a PCI device's registers. gem5's I/O cache claims the
# megabyte below it.
LOWEST_BAR = 0xC0100000
E820_RESERVED = 2


def _extend(table: Any, field: str, name: str, entry: Any) -> None:
    """Appends to a list parameter of a SimObject.

    gem5 needs the entry to have a parent, so it also becomes the child `name`,
    and sees the change only if the list is assigned again.
    """
    setattr(table, name, entry)
    setattr(table, field, [*getattr(table, field), entry])


def set_kernel_workload(
    board: Any, kernel: str | Path, arguments: Sequence[str]
) -> None:
    """As an X86Board's set_kernel_disk_workload, but with no IDE disk."""
    board.set_is_workload_set(True)
    board._set_fullsystem(True)
    board.workload.object_file = str(kernel)
    board.workload.command_line = " ".join(arguments)


def reserve_slots(board: Any) -> None:
    """Describes the drives' slots in the firmware's tables.

    plug_in calls it. Call it yourself to add drives after a checkpoint.
    """
    from m5 import objects

    if not getattr(board, "is_workload_set", lambda: False)():
        raise InputError(
            "set the board's workload before adding a drive: until then it "
            "has no PCI bus"
        )
    if not isinstance(getattr(board, "pc", None), getattr(objects, "Pc", ())):
        raise InputError("a drive needs an X86Board in full-system mode")
    if hasattr(board.workload.e820_table, "below_bars"):
        return
    # Reserve the addresses just above RAM. Linux would put the drive's
    # registers there, but no bridge forwards them to PCI.
    end = int(board.mem_ranges[0].end)
    hole = objects.X86E820Entry(
        addr=end, size=f"{LOWEST_BAR - end}B", range_type=E820_RESERVED
    )
    _extend(board.workload.e820_table, "entries", "below_bars", hole)
    for index in range(SLOTS):
        route = objects.X86IntelMPIOIntAssignment(
            interrupt_type="INT",
            polarity="ConformPolarity",
            # gem5's local APIC panics when Linux acknowledges a level.
            trigger="EdgeTrigger",
            source_bus_id=0,
            source_bus_irq=(FIRST_SLOT + index) << 2,
            dest_io_apic_id=board.pc.south_bridge.io_apic.apic_id,
            dest_io_apic_intin=FIRST_PIN + index,
        )
        table = board.workload.intel_mp_table
        _extend(table, "base_entries", f"nvme{index}", route)


def drives_of(board: Any) -> list[Any]:
    """The NvmeSsds that plug_in has added, in order."""
    names = (f"nvme{index}" for index in range(SLOTS))
    return [getattr(board, name) for name in names if hasattr(board, name)]


def plug_in(board: Any, nvme: Any) -> None:
    """Makes `nvme` the X86Board's next PCI device, as board.nvme0 and on."""
    reserve_slots(board)
    index = len(drives_of(board))
    if index == SLOTS:
        raise InputError(f"the board has interrupt pins for {index} drives")
    name, pin = f"nvme{index}", FIRST_PIN + index
    setattr(board, name, nvme)
    nvme.pci_dev, nvme.pci_func = FIRST_SLOT + index, 0
    nvme.InterruptLine = pin
    nvme.upstream = board.pc.pci_host
    nvme.msi_port = board.get_io_bus().cpu_side_ports
    board.pc.attachPciDevice(nvme)
    # MESI_Two_Level's directory panics on a write such as a completion entry.
    nvme.whole_lines = board.get_cache_hierarchy().is_ruby()
