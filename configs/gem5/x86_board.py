"""Adds a drive to a standard-library board that boots your kernel and disk.

gemflash gem5 configs/gem5/x86_board.py VMLINUX IMAGE --root /dev/sda1

The run ends when the guest calls `m5 exit`.
"""

import argparse

from gem5.components.boards.x86_board import X86Board
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources.resource import DiskImageResource, KernelResource
from gem5.simulate.simulator import Simulator

from gemflash.gem5 import attach_nvme, clocked, result_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kernel")
parser.add_argument("disk")
parser.add_argument("--root", default="/dev/sda1", help="the root device")
parser.add_argument("--append", default="", help="more kernel arguments")
parser.add_argument("--drive", help="a preset or a TOML file")
args = parser.parse_args()

board = X86Board(
    clk_freq="3GHz",
    processor=clocked(SimpleProcessor, "3GHz", CPUTypes.ATOMIC, 1, ISA.X86),
    memory=SingleChannelDDR4_2400("512MiB"),
    cache_hierarchy=NoCache(),
)
# With stalls, the boot's busy waits pass in far fewer instructions.
for core in board.get_processor().get_cores():
    core.get_simobject().simulate_inst_stalls = True
    core.get_simobject().simulate_data_stalls = True
board.set_kernel_disk_workload(
    kernel=KernelResource(args.kernel),
    disk_image=DiskImageResource(args.disk),
    kernel_args=[
        "console=ttyS0 lpj=7999923",
        f"root={args.root}",
        args.append,
    ],
)
nvme = attach_nvme(board, drive=args.drive)

Simulator(board).run()
nvme.controller.finish()
print(result_of(nvme.controller).summary())
