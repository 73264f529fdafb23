"""The block-mapped FTL, against hand arithmetic.

The drive has 25 logical blocks of 16 units, in 32 groups of one block.
"""

import pytest
from small_drives import KIB, small, writes

from gemflash import Drive, InputError, Job

UNIT = 4 * KIB


def block_mapped(changes=None, **options):
    return small({"ftl.mapping": "block"} | (changes or {}), **options)


def write_units(*units):
    return [
        Job(rw="write", bs="4k", offset=unit * UNIT, requests=1, stonewall=1)
        for unit in units
    ]


@pytest.mark.parametrize(
    ("units", "copied", "erased"),
    [
        # The five units before it are copied, and the rewrite stays open.
        ([5], 5, 0),
        # A later unit of the block goes on with it.
        ([5, 9], 5 + 3, 0),
        # An earlier one waits for the last ten, and starts again.
        ([5, 2], 5 + 10 + 2, 1),
        # So does a unit of another block.
        ([5, 16], 5 + 10, 1),
    ],
)
def test_what_a_write_copies(units, copied, erased):
    stats = block_mapped().run(write_units(*units)).stats.ftl
    assert (stats.moved_units, stats.collections) == (copied, erased)


def test_units_that_hold_nothing_are_padded_and_not_read():
    stats = block_mapped(precondition="empty").run(write_units(5)).stats.ftl
    assert (stats.moved_units, stats.padded_units) == (0, 5)
    assert stats.valid_units == 1


def test_writes_in_order_are_not_amplified():
    result = block_mapped().run(Job(rw="write", bs="4k", requests=400))
    assert result.waf == 1
    assert result.stats.ftl.collections == 25


def test_a_random_write_costs_about_a_block():
    # Only a later unit of the open block, 1/25 x 15/32, shares its rewrite.
    result = block_mapped().run(writes(4000, norandommap=1))
    assert result.waf == pytest.approx(16 * (1 - 15 / 32 / 25), rel=0.01)


def test_its_map_has_an_entry_for_each_block():
    page, block = (
        Drive("reference", {"ftl.mapping": name}).facts
        for name in ("page", "block")
    )
    assert block["capacity_bytes"] == page["capacity_bytes"]
    # DRAM is counted in pieces of 64 KiB, beside 1 MiB for data.
    entries = block["capacity_bytes"] / block["group_bytes"]
    assert 0 <= block["dram_bytes"] - 1024 * KIB - 4 * entries < 64 * KIB


def test_settings_of_collection_are_not_passed_over_in_silence():
    assert not block_mapped().run(writes(1)).warnings
    result = block_mapped({"ftl.gc": "fifo"}).run(writes(1))
    assert list(result.warnings) == [
        "ftl.mapping block does not follow ftl.gc"
    ]
    with pytest.raises(InputError, match="block chooses no victims"):
        block_mapped(victim_policy=lambda _: 0).run(writes(1))
