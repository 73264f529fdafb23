"""Puts an NVMe drive on a board of gem5's standard library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from m5.objects import NvmeSsd

from ..config import resolve
from ..errors import InputError
from .drive import wire

# The I/O APIC's pins from 16 up serve PCI, and IDE has the first.
FIRST_PIN, LAST_PIN = 17, 23
FIRST_SLOT = 5
# The I/O cache answers for the megabyte below this.
LOWEST_BAR = 0xC0100000
E820_RESERVED = 2


def _extend(table: Any, field: str, name: str, entry: Any) -> None:
    """A list's new entry needs a parent, and the list must be assigned."""
    setattr(table, name, entry)
    setattr(table, field, [*getattr(table, field), entry])


def plug_in(board: Any, nvme: Any) -> None:
    """Makes `nvme` the X86Board's next PCI device, as board.nvme0 and on."""
    from m5 import objects

    if not getattr(board, "is_workload_set", lambda: False)():
        raise InputError(
            "set the board's workload before adding a drive: until then it "
            "has no PCI bus"
        )
    if not isinstance(getattr(board, "pc", None), getattr(objects, "Pc", ())):
        raise InputError("a drive needs an X86Board in full-system mode")
    index = 0
    while hasattr(board, f"nvme{index}"):
        index += 1
    name, pin = f"nvme{index}", FIRST_PIN + index
    if pin > LAST_PIN:
        raise InputError(f"the board has interrupt pins for {index} drives")
    setattr(board, name, nvme)
    nvme.pci_dev, nvme.pci_func = FIRST_SLOT + index, 0
    nvme.InterruptLine = pin
    nvme.upstream = board.pc.pci_host
    nvme.msi_port = board.get_io_bus().cpu_side_ports
    board.pc.attachPciDevice(nvme)
    route = objects.X86IntelMPIOIntAssignment(
        interrupt_type="INT",
        polarity="ConformPolarity",
        # gem5's local APIC panics when Linux acknowledges a level.
        trigger="EdgeTrigger",
        source_bus_id=0,
        source_bus_irq=(FIRST_SLOT + index) << 2,
        dest_io_apic_id=board.pc.south_bridge.io_apic.apic_id,
        dest_io_apic_intin=pin,
    )
    _extend(board.workload.intel_mp_table, "base_entries", name, route)
    if index == 0:
        # Linux would put the BAR just above RAM, which no bridge forwards.
        end = int(board.mem_ranges[0].end)
        hole = objects.X86E820Entry(
            addr=end, size=f"{LOWEST_BAR - end}B", range_type=E820_RESERVED
        )
        _extend(board.workload.e820_table, "entries", "below_bars", hole)


def attach_resolved(board: Any, texts: Mapping[str, str], **start: Any) -> Any:
    nvme = NvmeSsd().configure(texts)
    nvme.controller = wire(texts, **start)
    nvme.drive_port = nvme.controller.host_port
    plug_in(board, nvme)
    return nvme


def attach_nvme(
    board: Any,
    drive: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    **start: Any,
) -> Any:
    """Adds a drive to a board whose workload is set, and returns its NvmeSsd.

    The arguments are make_drive's, and its result is the `controller` child.
    """
    return attach_resolved(board, resolve(drive, settings or {}), **start)
