"""Boots Linux from the drive, then switches from an atomic CPU to another.

gemflash run --precondition steady --rw randwrite --save-image aged.img
gemflash gem5 configs/gem5/root_on_drive.py VMLINUX ROOT.img --image aged.img

ROOT.img gives the bytes, and is never changed; aged.img gives the map and the
wear. The guest's first `m5 exit` switches CPUs, and its second ends the run.
"""

import argparse

import m5
from gem5.components.boards.x86_board import X86Board
from gem5.components.cachehierarchies.classic.private_l1_cache_hierarchy import (  # noqa: E501
    PrivateL1CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_switchable_processor import (
    SimpleSwitchableProcessor,
)
from gem5.isas import ISA
from gem5.simulate.simulator import Simulator

from gemflash.gem5 import attach_nvme, clocked, result_of, set_kernel_workload

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kernel")
parser.add_argument("contents")
parser.add_argument("--drive", help="a preset or a TOML file")
parser.add_argument("--image", default="", help="a saved drive image")
parser.add_argument("--cpu", choices=["timing", "o3"], default="timing")
parser.add_argument("--root", default="/dev/nvme0n1", help="the root device")
parser.add_argument("--append", default="", help="more kernel arguments")
args = parser.parse_args()

processor = clocked(
    SimpleSwitchableProcessor,
    "3GHz",
    *(CPUTypes.ATOMIC, CPUTypes(args.cpu)),
    num_cores=1,
    isa=ISA.X86,
)
board = X86Board(
    clk_freq="3GHz",
    processor=processor,
    memory=SingleChannelDDR4_2400("512MiB"),
    cache_hierarchy=PrivateL1CacheHierarchy("32KiB", "32KiB"),
)
set_kernel_workload(
    board,
    args.kernel,
    [f"console=ttyS0 lpj=7999923 root={args.root} rootwait", args.append],
)
nvme = attach_nvme(board, args.drive, image=args.image, contents=args.contents)

simulator = Simulator(board)
simulator.run()
processor.switch()
m5.stats.reset()
simulator.run()
nvme.controller.finish()
print(result_of(nvme.controller).summary())
