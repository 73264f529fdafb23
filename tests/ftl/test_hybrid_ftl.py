"""Log blocks, against hand counts.

The drive has 25 logical blocks of 16 units, and two log blocks.
"""

import pytest
from small_drives import one_by_one, small, writes

from gemflash import InputError, Job

HYBRID = {"ftl.mapping": "hybrid", "ftl.hybrid.log_blocks": 2}
# These take the other log, and then need that of block 0.
OTHERS = [16, 32]


def counts(units, **options):
    # The oracle then judges every unit of the blocks that were touched.
    requests = [("write", unit) for unit in units]
    requests += [("read", unit) for unit in range(48)]
    ftl = one_by_one(small(HYBRID, **options), requests).stats.ftl
    merges = ftl.switch_merges, ftl.partial_merges, ftl.full_merges
    return merges, ftl.moved_units, ftl.collections


@pytest.mark.parametrize(
    ("units", "merges", "copied", "erased"),
    [
        # Two logs are enough for two blocks.
        ([5, 3, 20, 5], (0, 0, 0), 0, 0),
        # A whole block in order replaces the old one.
        (range(16), (1, 0, 0), 0, 1),
        # Its first five in order are followed by the other eleven.
        ([*range(5), *OTHERS], (0, 1, 0), 11, 1),
        # Out of order, all sixteen go to a third block, and two are erased.
        ([5, *OTHERS], (0, 0, 1), 16, 2),
        ([0, 1, 1, *OTHERS], (0, 0, 1), 16, 2),
        # A log that fills up is merged at once.
        ([7] * 16, (0, 0, 1), 16, 2),
        (range(15, -1, -1), (0, 0, 1), 16, 2),
        # The log that was written longest ago goes: that of block 1, in order.
        ([5, 16, 6, 32], (0, 1, 0), 15, 1),
    ],
)
def test_merges(units, merges, copied, erased):
    assert counts(units) == (merges, copied, erased)


def test_an_empty_drive_has_nothing_to_copy_and_no_old_block():
    assert counts([5, *OTHERS], precondition="empty") == ((0, 0, 1), 1, 1)


def test_writes_in_order_only_switch():
    result = small(HYBRID).run(Job(rw="write", bs="4k", requests=800))
    assert (result.waf, result.stats.ftl.switch_merges) == (1, 50)


def test_random_writes_thrash_the_logs():
    """23 writes in 25 find no log. One in 16 of those had begun in order."""
    ftl = small(HYBRID).run(writes(4000)).stats.ftl
    merges = ftl.partial_merges + ftl.full_merges
    assert merges == pytest.approx(4000 * 23 / 25, rel=0.02)
    assert ftl.partial_merges == pytest.approx(merges / 16, rel=0.2)


def test_by_default_all_the_spare_but_one_block_holds_logs():
    """Of 32 blocks 25 hold data, so six blocks' writes need no merge."""
    drive = small({"ftl.mapping": "hybrid"})
    merges = [
        one_by_one(
            drive, [("write", 16 * block + 1) for block in range(blocks)]
        ).stats.ftl.full_merges
        for blocks in (6, 7)
    ]
    assert merges == [0, 1]


def test_more_logs_than_the_spare_has_are_refused():
    with pytest.raises(InputError, match="too little spare"):
        small(HYBRID | {"ftl.hybrid.log_blocks": 7})
