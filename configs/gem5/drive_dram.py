"""Gives the default drive one of gem5's own DRAM models, and writes to it.

gemflash gem5 configs/gem5/drive_dram.py [--dram LPDDR3_1600_1x32]
"""

import argparse

import m5
from m5.objects import AddrRange, MemCtrl, Root, SrcClockDomain, System

from gemflash.gem5 import FlashDram, FlashJob, make_drive, result_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--dram", default="DDR4_2400_8x8", help="a DRAMInterface")
interface = getattr(m5.objects, parser.parse_args().dram)

root = Root(full_system=False)
root.ssd = make_drive("tlc-nvme")

# The drive's memory is a system of its own, apart from any host's.
inside = root.inside = System(mem_mode="timing")
inside.clk_domain = SrcClockDomain(
    clock="1GHz", voltage_domain=m5.objects.VoltageDomain()
)
addresses = AddrRange("1GiB")
inside.memory = MemCtrl(dram=interface(range=addresses, null=True))
inside.bridge = FlashDram(controller=root.ssd, range=addresses)
inside.bridge.port = inside.memory.port

root.job = FlashJob(rw="write", bs="128k", iodepth=8, requests=50)
root.job.drive_port = root.ssd.host_port

m5.instantiate()
m5.simulate()
print(result_of(root.ssd).summary())
