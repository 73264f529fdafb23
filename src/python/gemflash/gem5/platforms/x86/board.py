"""An X86Board's PCI slots and interrupt pins, for NVMe drives."""

from typing import Any

from ...release import join_pci
from ..slots import drives_of as drives_of  # A released name.
from ..slots import require_pci, set_kernel, take_slot

# The I/O APIC's pins from 16 up serve PCI, and IDE has the first.
FIRST_PIN, LAST_PIN = 17, 23
SLOTS = LAST_PIN - FIRST_PIN + 1
FIRST_SLOT = 5
# The lowest address for a PCI device's registers. gem5's I/O cache claims the
# megabyte below it.
LOWEST_BAR = 0xC0100000
E820_RESERVED = 2
E820_PERSISTENT = 12

set_kernel_workload = set_kernel


def _extend(table: Any, field: str, name: str, entry: Any) -> None:
    """Appends to a list parameter of a SimObject.

    gem5 needs the entry to have a parent, so it also becomes the child `name`,
    and sees the change only if the list is assigned again.
    """
    setattr(table, name, entry)
    setattr(table, field, [*getattr(table, field), entry])


def describe_memory(board: Any, name: str, addresses: Any) -> None:
    """Lists memory-side flash for Linux, as persistent memory."""
    from m5 import objects

    entry = objects.X86E820Entry(
        addr=addresses.start,
        size=f"{addresses.size()}B",
        range_type=E820_PERSISTENT,
    )
    _extend(board.workload.e820_table, "entries", name, entry)


def reserve_slots(board: Any) -> None:
    """Describes the drives' slots in the firmware's tables."""
    from m5 import objects

    require_pci(board)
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


def takes_msix(board: Any) -> bool:
    return True


def plug_in(board: Any, nvme: Any) -> None:
    reserve_slots(board)
    index = take_slot(board, nvme, SLOTS)
    nvme.pci_dev, nvme.pci_func = FIRST_SLOT + index, 0
    nvme.InterruptLine = FIRST_PIN + index
    nvme.msi_port = board.get_io_bus().cpu_side_ports
    join_pci(board, board.pc, nvme)
