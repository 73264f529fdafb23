"""The write buffer, the read cache and the SLC cache."""

import pytest
from small_drives import KIB, small, writes

from gemflash import Job

BUFFER = {"buffer.size": "64KiB"}
ONE_SHOT = BUFFER | {
    "nand.cell": "tlc",
    "nand.one_shot": True,
    "geometry.pages": 24,
    "geometry.planes": 2,
    "ftl.over_provisioning": 0.5,
}
# 80h, five address cycles, tADL, preamble, 4096 bytes, postamble, 10h, tWB.
LOAD_US = 0.15 + 0.412 + 0.025 + 4096 / 333 + 0.0315 + 0.025 + 0.1


def test_a_buffered_write_completes_at_once_and_reads_back():
    result = small(BUFFER).run(
        [(0, "write", 0, 4096), (1e-3, "read", 0, 4096)]
    )
    assert result.latency_us.max == 0
    assert result.stats.buffer.read_hits == 1


def test_fua_and_flush_wait_for_the_program():
    fua = small(BUFFER).run([(0, "write", 0, 4096, True)])
    flush = small(BUFFER).run([(0, "write", 0, 4096), (0, "flush", 0, 0)])
    for result in fua, flush:
        assert result.latency_us.max == pytest.approx(LOAD_US + 750)


def test_a_flush_pads_a_word_line_and_counts_it():
    result = small(ONE_SHOT).run([(0, "write", 0, 4096), (0, "flush", 0, 0)])
    assert (result.stats.ftl.padded_units, result.waf) == (2, 3)


def test_a_quiet_buffer_is_programmed_after_its_timeout():
    requests = [(0, "write", 0, 4096), (0.02, "read", 0, 4096)]
    for timeout, hits in ("10ms", 0), ("30ms", 1):
        stats = small(BUFFER | {"buffer.timeout": timeout}).run(requests).stats
        assert (stats.buffer.read_hits, stats.buffer.timeouts) == (
            hits,
            1 - hits,
        )


def test_held_data_absorbs_rewrites():
    drive = small(BUFFER | {"buffer.hold": 0.5})
    assert drive.run(writes(1000, size="32k")).waf == 8 / 1000


def test_small_writes_in_order_are_joined_without_reading():
    result = small(BUFFER).run(writes(800, rw="write", bs=512))
    assert (result.stats.buffer.read_modify_units, result.waf) == (0, 1)


def test_a_full_buffer_runs_at_the_pace_of_the_flash():
    result = small(BUFFER).run(writes(80, rw="write"))
    # The last write enters when the 64th program frees an entry.
    assert result.seconds * 1e6 == pytest.approx(64 * (LOAD_US + 750))


def test_a_write_larger_than_the_buffer_completes():
    assert small(BUFFER).run([(0, "write", 0, 256 * KIB)]).waf == 1


def test_the_read_cache_serves_repeats_until_a_write():
    requests = [
        (0, "read", 0, 4096),
        (1, "read", 0, 4096),
        (2, "write", 0, 4096),
        (3, "read", 0, 4096),
    ]
    stats = small({"buffer.read_cache": "16KiB"}).run(requests).stats
    assert (stats.buffer.cache_hits, stats.ftl.host_page_reads) == (1, 2)


def test_read_ahead_lets_a_depth_of_one_use_every_channel():
    wide = {"geometry.channels": 4, "buffer.read_cache": "128KiB"}
    job = Job(rw="read", bs="4k", requests=1000)
    plain = small(wide).run(job)
    ahead = small(wide | {"buffer.read_ahead": "32KiB"}).run(job)
    assert ahead.iops == pytest.approx(4 * plain.iops, rel=0.02)


def test_random_reads_are_not_read_ahead():
    drive = small(
        {"buffer.read_cache": "128KiB", "buffer.read_ahead": "32KiB"}
    )
    requests = [(i, "read", i * 40 * KIB, 4096) for i in range(10)]
    assert drive.run(requests).stats.buffer.read_ahead_units == 0


# Two groups of 8 SLC pages in each of two planes: 32 units.
SLC = ONE_SHOT | {"ftl.slc_blocks": 2, "buffer.size": 0}


def test_the_slc_cache_is_fast_until_it_is_full():
    first, second = (
        small(SLC).run([writes(32), writes(10, stonewall=True)]).jobs
    )
    # The SLC prefix is one more command cycle.
    assert 1e6 / first["iops"] == pytest.approx(0.025 + LOAD_US + 200)
    assert 1e6 / second["iops"] > 750


def test_the_slc_cache_is_emptied_while_the_host_is_idle():
    bursts = [
        (burst + i * 1e-3, "write", (32 * burst + i) * 4096, 4096)
        for burst in range(3)
        for i in range(32)
    ]
    result = small(SLC).run([*bursts, (3, "read", 0, 96 * 4096)])
    ftl = result.stats.ftl
    assert (ftl.slc_units, ftl.folds, ftl.moved_units) == (96, 6, 96)
    assert result.latency_us.write.max < 220
