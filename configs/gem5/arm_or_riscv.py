"""Adds a drive to an ArmBoard or a RiscvBoard that boots your own disk.

gemflash gem5 configs/gem5/arm_or_riscv.py arm VMLINUX LOADER IMAGE

The run ends when the guest calls `m5 exit`.
"""

import argparse

from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources import resource
from gem5.simulate.simulator import Simulator
from m5 import objects

from gemflash.gem5 import attach_nvme, clocked, result_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("isa", choices=["arm", "riscv"])
for name in ("kernel", "loader", "disk"):
    parser.add_argument(name)
parser.add_argument("--root", default="/dev/vda", help="the root device")
parser.add_argument("--append", default="", help="more kernel arguments")
args = parser.parse_args()

isa = ISA[args.isa.upper()]
parts = {
    "clk_freq": "3GHz",
    "processor": clocked(SimpleProcessor, "3GHz", CPUTypes.ATOMIC, 1, isa),
    "memory": SingleChannelDDR4_2400("256MiB"),
    "cache_hierarchy": NoCache(),
}
if isa == ISA.ARM:
    from gem5.components.boards.arm_board import ArmBoard

    console = "ttyAMA0"
    board = ArmBoard(
        # With the default platform, the drive would have no MSI-X.
        platform=objects.VExpress_GEM5_V1(),
        release=objects.ArmDefaultRelease.for_kvm(),
        **parts,
    )
else:
    from gem5.components.boards.riscv_board import RiscvBoard

    console = "ttyS0"
    board = RiscvBoard(**parts)
board.set_kernel_disk_workload(
    kernel=resource.KernelResource(args.kernel),
    bootloader=resource.BootloaderResource(args.loader),
    disk_image=resource.DiskImageResource(args.disk),
    kernel_args=[f"console={console} root={args.root}", args.append],
)
nvme = attach_nvme(board)

Simulator(board).run()
nvme.controller.finish()
print(result_of(nvme.controller).summary())
