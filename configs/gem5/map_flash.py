"""Puts flash beside a board's RAM, for a program to map as /dev/dax0.0.

cc -O2 -static configs/gem5/programs/map_flash.c -o map_flash
gemflash gem5 configs/gem5/map_flash.py map_flash
"""

import sys

from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from gem5.simulate.simulator import Simulator

from gemflash.gem5 import attach_memory, clocked, result_of

cpu = clocked(SimpleProcessor, "3GHz", CPUTypes.TIMING, 1, ISA.X86)
board = SimpleBoard("3GHz", cpu, SingleChannelDDR4_2400("256MiB"), NoCache())
board.set_se_binary_workload(BinaryResource(sys.argv[1]))
# A cache of eight pages, so that the program's writes are evicted to flash.
flash = attach_memory(
    board, "64MiB", "reference", {"memory.cache_size": "32KiB"}, verify=True
)

Simulator(board).run()
flash.persist()
flash.controller.finish()
print(result_of(flash.controller).summary())
