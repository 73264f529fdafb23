"""Runs a static program with a folder's files on a drive, and no kernel.

cc -O2 -static -pthread configs/gem5/programs/reader.c -o reader
mkdir data && truncate -s 64M data/file
gemflash gem5 configs/gem5/mount_drive.py data reader data/file 3 20
"""

import sys

from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic.private_l1_cache_hierarchy import (  # noqa: E501
    PrivateL1CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR4_2400
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from gem5.simulate.simulator import Simulator

from gemflash.gem5 import clocked, mount_drive, result_of

folder, program, *arguments = sys.argv[1:]

board = SimpleBoard(
    clk_freq="3GHz",
    processor=clocked(SimpleProcessor, "3GHz", CPUTypes.TIMING, 4, ISA.X86),
    memory=SingleChannelDDR4_2400("256MiB"),
    cache_hierarchy=PrivateL1CacheHierarchy("32KiB", "32KiB"),
)
board.set_se_binary_workload(BinaryResource(program), arguments=arguments)
files = mount_drive(board, folder, "reference", {"files.page_cache": "16MiB"})

Simulator(board).run()
files.controller.finish()
print(result_of(files.controller).summary())
