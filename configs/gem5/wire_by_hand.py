"""Wires a small drive part by part, slows one die, and reads at random.

gemflash gem5 configs/gem5/wire_by_hand.py
"""

import m5
from m5.objects import Root

from gemflash.gem5 import (
    FlashChannel,
    FlashController,
    FlashDie,
    FlashJob,
    result_of,
)

CHANNELS, WAYS = 2, 2

root = Root(full_system=False)
root.ssd = FlashController(channels=CHANNELS, precondition="fill")
root.ssd.channel = [
    FlashChannel(ways=WAYS, dies=1, rate="400MT/s") for _ in range(CHANNELS)
]
for channel in root.ssd.channel:
    root.ssd.channel_ports = channel.controller_port
    channel.die = [FlashDie(t_read="50us") for _ in range(WAYS)]
    for die in channel.die:
        channel.die_ports = die.channel_port

# A quarter of the reads will meet this die.
root.ssd.channel[1].die[0].t_read = "450us"

root.job = FlashJob(rw="randread", bs="4k", iodepth=1, requests=2000)
root.job.drive_port = root.ssd.host_port

m5.instantiate()
m5.simulate()
print(result_of(root.ssd).summary())
