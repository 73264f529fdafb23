"""Saves an aged drive in the middle of a job, or goes on from there.

gemflash gem5 configs/gem5/checkpoint.py save FOLDER
gemflash gem5 configs/gem5/checkpoint.py restore FOLDER [--t-prog 1500us]

Both print the results of the job's second part, and they are the same.
"""

import argparse

import m5
from m5.objects import Root

from gemflash.gem5 import FlashJob, make_drive, result_of

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["save", "restore"])
parser.add_argument("folder")
parser.add_argument("--t-prog", default="750us", help="times may change")
args = parser.parse_args()

settings = {
    "geometry.channels": 2,
    "geometry.blocks": 128,
    "geometry.pages": 32,
    "nand.t_prog": args.t_prog,
}
root = Root(full_system=False)
root.ssd = make_drive("reference", settings, precondition="steady")
root.job = FlashJob(rw="randwrite", bs="8k", iodepth=32, requests=5000)
root.job.drive_port = root.ssd.host_port

if args.action == "save":
    m5.instantiate()
    m5.simulate(m5.ticks.fromSeconds(0.1))
    m5.checkpoint(args.folder)
    # A checkpoint holds no statistics.
    m5.stats.reset()
else:
    m5.instantiate(args.folder)
m5.simulate()
print(result_of(root.ssd).summary())
