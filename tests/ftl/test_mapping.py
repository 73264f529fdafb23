"""Units, read-modify-write, trim, allocation and the demand map."""

import pytest
from small_drives import KIB, small, writes

from gemflash import Job

WIDE = {"geometry.channels": 2, "geometry.ways": 2, "geometry.planes": 2}


def per_die(result, counter):
    return [
        die[counter]
        for channel in result.stats.channels
        for die in channel["dies"]
    ]


def test_a_partial_write_reads_its_unit_first():
    whole = small().run([(0, "write", 0, 4096)])
    read = small().run([(0, "read", 0, 4096)])
    part = small().run([(0, "write", 512, 512), (1, "read", 0, 4096)])
    assert part.stats.buffer.read_modify_units == 1
    assert part.waf == 8
    # The program's command waits 100 ns, tRHW, after the data out.
    assert part.latency_us.write.mean == pytest.approx(
        read.latency_us.mean + 0.1 + whole.latency_us.mean
    )


def test_a_partial_write_of_nothing_reads_nothing():
    result = small(precondition="empty").run([(0, "write", 512, 512)])
    assert per_die(result, "reads") == [0]


@pytest.mark.parametrize(("unit", "moved"), [("4KiB", 4), ("16KiB", 16)])
def test_a_read_moves_whole_units(unit, moved):
    drive = small(
        {
            "geometry.page_size": "16KiB",
            "ftl.mapping_unit": unit,
            "ftl.over_provisioning": 0.5,
        }
    )
    result = drive.run([(0, "read", 4096, 512)])
    assert result.stats.channels[0]["bytes_out"] == moved * KIB


def test_units_of_one_page_share_one_read():
    drive = small({"geometry.page_size": "16KiB", "ftl.mapping_unit": "4KiB"})
    assert per_die(drive.run([(0, "read", 4096, 32 * KIB)]), "reads") == [3]


def test_trim_frees_exactly_the_units_it_covers():
    result = small().run(
        [
            (0, "trim", 512, 12 * KIB),
            (0, "trim", 40 * KIB, 20 * KIB),
            *((1, "read", unit * 4096, 4096) for unit in range(16)),
        ]
    )
    # Units 1 and 2, and 10 to 14.
    assert result.stats.ftl.valid_units == 400 - 7
    assert result.requests.unmapped_reads == 7
    assert "hold nothing" in result.warnings[-1]


def test_trimmed_data_is_not_collected():
    trim = Job(rw="trim", bs="64k", offset="800k", size="800k")
    rewrite = writes(5000, size="800k", stonewall=True)
    assert small().run([trim, rewrite]).waf < 0.7 * small().run(rewrite).waf


@pytest.mark.parametrize(
    ("order", "expected"),
    [("CWDP", [1, 0, 1, 0]), ("WCDP", [1, 1, 0, 0]), ("PCWD", [2, 0, 0, 0])],
)
def test_writes_and_the_fill_follow_the_allocation_order(order, expected):
    drive = small(WIDE | {"ftl.allocation_order": order})
    assert per_die(drive.run([(0, "write", 0, 8192)]), "programs") == expected
    assert per_die(drive.run([(0, "read", 0, 8192)]), "reads") == expected


def test_least_busy_allocation_avoids_a_die_that_is_reading():
    requests = [*[(0, "read", 0, 4096)] * 5, (0, "write", 4096, 4096)]
    dies = [
        per_die(
            small(WIDE | {"ftl.allocation": name}).run(requests), "programs"
        )
        for name in ("round-robin", "least-busy")
    ]
    assert dies == [[1, 0, 0, 0], [0, 0, 1, 0]]


# 512-byte pages hold 128 entries, so 400 units need 4 translation pages.
DEMAND = {
    "geometry.page_size": 512,
    "ftl.mapping": "demand",
    "ftl.map_cache": 512,
}


def test_a_map_miss_costs_one_more_read():
    sectors = [0, 1, 128, 2]
    result = small(DEMAND).run(
        [(i, "read", sector * 512, 512) for i, sector in enumerate(sectors)]
    )
    ftl = result.stats.ftl
    assert (ftl.map_hits, ftl.map_misses, ftl.map_reads) == (1, 3, 3)
    assert per_die(result, "reads") == [4 + 3]
    # 75 us of tR, 1.54 of data and 0.99 of commands, on three reads of four.
    assert result.breakdown_us.map == pytest.approx(0.75 * 77.53, abs=0.01)


def test_evicted_dirty_translation_pages_are_programmed():
    sectors = [0, 128, 256, 257, 258]
    result = small(DEMAND).run(
        [(i, "write", sector * 512, 512) for i, sector in enumerate(sectors)]
    )
    assert result.stats.ftl.map_writes == 2
    assert result.waf == 7 / 5


def test_a_map_cache_that_holds_everything_writes_nothing_back():
    drive = small(DEMAND | {"ftl.map_cache": "2KiB"})
    ftl = drive.run(writes(2000, bs=512)).stats.ftl
    assert (ftl.map_reads, ftl.map_writes) == (4, 0)
