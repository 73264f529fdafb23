"""Adapts to what a gem5's Python offers, which differs between releases."""

import inspect
from collections.abc import Callable
from typing import Any


def clocked(kind: Any, clk_freq: str, *arguments: Any, **named: Any) -> Any:
    """Makes a processor or a board, with `clk_freq` if it takes one.

    From v26.0 on, processors must have it.
    """
    if "clk_freq" in inspect.signature(kind.__init__).parameters:
        named["clk_freq"] = clk_freq
    return kind(*arguments, **named)


def amend(owner: Any, method: str, change: Callable[..., Any]) -> None:
    """Passes what one SimObject's `method` returns through `change`.

    `change` gets the method's arguments too, after that result.
    """
    own = getattr(owner, method)
    # A SimObject takes no attributes but its parameters in the usual way.
    vars(owner)[method] = lambda *given: change(own(*given), *given)


def stops_at_panics(workload: Any) -> bool:
    """Before v25, an x86 kernel runs on after a panic or an oops."""
    return workload.type != "X86FsLinux" or (
        "exit_on_kernel_oops" in workload._params
    )


def join_pci(board: Any, platform: Any, device: Any) -> None:
    """Wires a PCI device, whose numbers are set, to a platform's host."""
    if "upstream" in device._params:
        device.upstream, bus = platform.pci_host, platform.pci_bus
        device.pio, device.dma = bus.mem_side_ports, bus.cpu_side_ports
        return
    # Before v25.1, PCI devices sit on the I/O bus.
    device.host, device.pci_bus = platform.pci_host, 0
    device.pio = board.get_io_bus().mem_side_ports
    if board.get_cache_hierarchy().is_ruby():
        amend(board, "get_dma_ports", lambda ports: [*ports, device.dma])
    else:
        device.dma = board.get_io_bus().cpu_side_ports
