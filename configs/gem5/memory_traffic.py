"""Makes flash a board's memory, and reads it with a traffic generator.

gemflash gem5 configs/gem5/memory_traffic.py
"""

from gem5.components.boards.test_board import TestBoard
from gem5.components.processors.random_generator import RandomGenerator
from gem5.simulate.simulator import Simulator

from gemflash.gem5 import FlashMemorySystem

# The generator ranges over four times what the device's DRAM can hold.
memory = FlashMemorySystem(
    "1GiB", "low-latency-slc", {"memory.cache_size": "256KiB"}
)
generator = RandomGenerator(duration="2ms", rate="100MB/s", max_addr=1 << 20)
# By default it gives up on a memory that is silent for 1 ms, as in an erase.
for core in generator.get_cores():
    core.generator.progress_check = "1s"

Simulator(TestBoard("3GHz", generator, memory, cache_hierarchy=None)).run()

readings = dict(memory.device.readings())
hits, misses = readings["cache.hits"], readings["cache.misses"]
print(f"hit rate {hits / (hits + misses):.2f}")
print(f"mean latency {readings['latency.mean'] / 1e6:.2f} us")
