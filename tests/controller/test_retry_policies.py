"""Retries by level, against hand arithmetic."""

from small_drives import one_by_one, small

from gemflash import Drive, Job

# A codeword has about 875 wrong bits at level 0, 87 at level 1 and 9 at level
# 2, and the code corrects 40. So every read needs exactly level 2.
WORN = {"ecc.type": "bch", "errors.model": "fixed", "errors.rate": 0.1}
WORN |= {"retry.levels": 4, "retry.error_factor": 0.1}
HISTORY = WORN | {"retry.policy": "history"}
# Blocks have 16 units, so these lie in three.
READS = [("read", unit) for unit in [*range(48), *range(48)]]


def test_sequential_pays_for_every_read():
    assert one_by_one(small(WORN), READS).stats.ecc.retries == 2 * 96


def test_history_pays_once_for_each_block():
    result = one_by_one(small(HISTORY), READS)
    assert result.stats.ecc.retries == 2 * 3
    assert result.stats.ecc.retry.remembered_reads == 96 - 3
    # The other reads spend no time on retries.
    alone = one_by_one(small(WORN), READS).breakdown_us.retry
    assert result.breakdown_us.retry < alone * 3.1 / 96


def test_history_forgets_a_block_once_it_is_erased():
    """Two passes of writes leave unit 0 in another block, or its own anew."""
    rewrite = [("write", unit) for unit in range(400)]
    steps = [*READS[:1], *rewrite] * 33
    assert one_by_one(small(HISTORY), steps).stats.ecc.retries == 2 * 33


def test_a_remembered_level_still_has_a_bad_block_reclaimed():
    drive = small(HISTORY | {"reclaim.retries": 2})
    assert one_by_one(drive, READS).stats.ftl.reclaims > 0


def test_rereading_a_worn_drive_needs_almost_no_retries():
    worn = {"wear.pe_cycles": 4500, "wear.retention": "1y"}
    worn |= {"reclaim.retries": 0}
    job = Job(rw="randread", bs="4k", size="64m", iodepth=8, requests=20_000)
    plain, history = (
        Drive("tlc-nvme", worn | {"retry.policy": policy}).run(job)
        for policy in ("sequential", "history")
    )
    assert plain.stats.ecc.retries > 20_000
    assert history.stats.ecc.retries < 0.02 * plain.stats.ecc.retries
    assert history.requests.failed == 0
