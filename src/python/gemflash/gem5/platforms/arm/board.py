"""An ArmBoard's PCI slots and message interrupts, for NVMe drives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...release import amend, join_pci
from ..slots import drives_of, require_pci, set_kernel, take_slot

# In a GICv2m frame: its size, and the register that raises an interrupt.
FRAME_BYTES = 0x1000
DOORBELL = 0x40


def set_kernel_workload(
    board: Any, kernel: str | Path, arguments: Sequence[str], loader: str
) -> None:
    from m5 import objects

    set_kernel(board, kernel, arguments)
    board._bootloader = [loader]
    # The board counts on a disk here, and fails on an empty list.
    board._pci_devices.append(objects.SubSystem())


def takes_msix(board: Any) -> bool:
    """VExpress_GEM5_V1 does; the default, Foundation, does not."""
    return hasattr(board.realview, "gicv2m")


def _describe_frame(platform: Any) -> None:
    """gem5's device tree leaves out the frame that takes MSI-X."""
    from m5.util import fdthelper as tree

    frame = platform.gicv2m.frames[0]

    def with_frame(nodes: Iterator[Any], state: Any) -> Iterator[Any]:
        node = tree.FdtNode(f"v2m@{int(frame.addr):x}")
        node.appendCompatible("arm,gic-v2m-frame")
        node.append(tree.FdtProperty("msi-controller"))
        place = state.addrCells(frame.addr) + state.sizeCells(FRAME_BYTES)
        node.append(tree.FdtPropertyWords("reg", place))
        node.appendPhandle(frame)
        [gic] = nodes
        gic.append([state.sizeCellsProperty(), tree.FdtProperty("ranges")])
        gic.append(node)
        yield gic

    def with_parent(nodes: Iterator[Any], state: Any) -> Iterator[Any]:
        [node] = nodes
        node.append(tree.FdtPropertyWords("msi-parent", state.phandle(frame)))
        yield node

    # The controller's node, which the vgic writes, is the frame's parent.
    platform.gic._state = tree.FdtState(addr_cells=2, interrupt_cells=3)
    amend(platform.vgic, "generateDeviceTree", with_frame)
    amend(platform.pci_host, "generateDeviceTree", with_parent)


def reserve_slots(board: Any) -> None:
    require_pci(board)
    if hasattr(board, "dmabridge"):
        # With no caches, the board leaves this empty, and DMA reads zeros.
        board.dmabridge.ranges = board.mem_ranges
    if takes_msix(board) and not hasattr(board, "_describes_frame"):
        board._describes_frame = True
        _describe_frame(board.realview)


def plug_in(board: Any, nvme: Any) -> None:
    reserve_slots(board)
    platform, caches = board.realview, board.get_cache_hierarchy()
    # Devices that share an interrupt line lose interrupts, and a disk has one.
    others = platform._num_pci_dev - len(drives_of(board))
    take_slot(board, nvme, int(platform.pci_host.int_count) - others)
    platform._num_pci_dev += 1
    nvme.pci_dev, nvme.pci_func = platform._num_pci_dev, 0
    join_pci(board, platform, nvme)
    if takes_msix(board):
        nvme.msi_doorbell = int(platform.gicv2m.frames[0].addr) + DOORBELL
        nvme.msi_port = (
            board.get_io_bus().cpu_side_ports
            if caches.is_ruby()
            else caches.get_cpu_side_port()
        )
