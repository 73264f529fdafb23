"""Drives two NAND dies with no controller: by transactions, then by cycles.

gemflash gem5 configs/gem5/nand_tester.py
"""

import m5
from m5.objects import Root

from gemflash.gem5 import bench_of, make_tester
from gemflash.nand import Address

root = Root(full_system=False)
root.tester = make_tester(
    "nandflashsim-mlc1", {"geometry.dies": 2}, bus_trace="bus.csv"
)
root.tester.channel.die[1].t_read = "80us"
m5.instantiate()
nand = bench_of(root.tester)

# The planes of each die share a command, and the two dies interleave.
pages = [Address(die, plane) for die in (0, 1) for plane in (0, 1)]
with nand.together():
    programs = [nand.program(at, str(at).encode()) for at in pages]
for at, outcome in zip(pages, programs, strict=True):
    print(f"program {at}: {outcome}")
print(f"program it again: {nand.program(pages[-1], b'again')}")

port = nand.onfi
port.send(0x00, port.page(pages[-1]), 0x30)
print(f"status {port.status():02X}h")
print(f"busy for {port.wait().latency_us} us more")
port.command(0x00)
print(port.read(13).data.decode())
