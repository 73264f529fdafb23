"""Memory-side flash under Linux, and under Ruby."""

import re

import pytest
from se_programs import READ_US, TWO_DIES, program

from gemflash.support.paths import CONFIGS

# Eight pages of cache, for a program that writes 64 pages and reads them.
SMALL_CACHE = ["--drive=reference", "--set=memory.cache_size=32KiB"]
# A miss of 3 million cycles, which Ruby would take for a deadlock.
SLOW = ["--set=nand.t_read=1ms", "--cpu=timing"]


def run_the_example(boot, *options):
    """`boot` asks for a request log, which such a drive does not have."""
    run = boot(
        "exec /map_flash",
        *("--dax=64MiB", "--copy-in", program("map_flash"), *options),
        log=False,
    )
    assert run.output == "64 of 64 pages read back\n"
    return run


@pytest.mark.slow
def test_a_program_reads_back_through_flash(boot):
    result = run_the_example(boot, *SMALL_CACHE).result
    # This CPU has no caches, so each page misses as it is written and read.
    memory = result["stats"]["memory"]
    assert (memory["writes"], memory["reads"]) == (64, 64)
    assert memory["cache"]["misses"] == result["requests"]["reads"] == 128
    assert memory["cache"]["write_backs"] == result["requests"]["writes"] == 64
    assert result["seconds"] > 128 * 75e-6


@pytest.mark.slow
def test_the_cpus_caches_stand_before_it(boot):
    result = run_the_example(boot, *SMALL_CACHE, *SLOW).result
    # Each store fetches its line, and the L2 still has it for the load.
    assert result["stats"]["memory"]["cache"]["misses"] == 64
    assert result["seconds"] > 64e-3


@pytest.mark.slow
def test_it_serves_what_rubys_directory_asks(boot):
    run = run_the_example(boot, *SMALL_CACHE, *SLOW, "--ruby")
    stats = (run.folder / "stats.txt").read_text()
    # The lines are a page apart, so they crowd a few sets of Ruby's L2, which
    # writes some back. The second directory is the flash's.
    fetched, evicted = (
        int(re.search(rf"Directory_Controller.{event} .*\| +(\d+)", stats)[1])
        for event in ("Fetch", "Data")
    )
    cache = run.result["stats"]["memory"]["cache"]
    assert cache["hits"] + cache["misses"] == fetched + evicted
    assert 64 <= fetched <= 64 + evicted
    assert run.result["seconds"] > 1e-3 * cache["misses"] > 63e-3


def test_ruby_takes_it_beside_ram_and_as_ram(in_gem5, read_stats, tmp_path):
    example = (CONFIGS / "gem5/map_flash.py").read_text()
    assert "NoCache()" in example
    done = in_gem5(
        f"""
        import sys
        from gem5.components.cachehierarchies.ruby import (
            mesi_two_level_cache_hierarchy as mesi,
        )
        Root._the_instance = None
        sys.argv[1:] = [{str(program("map_flash"))!r}]
        ruby = mesi.MESITwoLevelCacheHierarchy(
            "32KiB", 8, "32KiB", 8, "1MiB", 16, num_l2_banks=1
        )
        main = FlashMemorySystem(
            "2MiB", "reference", {TWO_DIES!r} | {{"nand.t_read": "300us"}}
        )
        exec(
            {example!r}
            .replace("NoCache()", "ruby")
            .replace('SingleChannelDDR4_2400("256MiB")', "main")
        )
        """
    )
    assert "64 of 64 pages read back" in done.stdout
    stats = read_stats(tmp_path)
    assert int(stats["board.flash_memory0.cache.misses"]) == 64
    misses = int(stats["board.memory.device.cache.misses"])
    assert misses > 10
    assert float(stats["simSeconds"]) * 1e6 > 64 * READ_US + 300 * misses / 2
