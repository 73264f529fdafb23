"""Bit errors, ECC, retry, reclaim and the endurance rating."""

import csv
import math

import pytest
from small_drives import small, writes

from gemflash import Drive, Job

# 8192 data bits, and 14 parity bits for each of 40 errors.
BCH, BCH_BITS = {"ecc.type": "bch"}, 8192 + 14 * 40
LDPC = {"ecc.type": "ldpc", "ecc.code_rate": 0.5}
READ = [(0, "read", 0, 4096)]
TLC = {"errors.model": "formula"}
MLC = TLC | {
    "errors.formula": Drive("ssdexplorer-table4").settings["errors.formula"]
}


def fixed(rate):
    return {"errors.model": "fixed", "errors.rate": rate}


def tail(bits, strength, rate):
    return 1 - sum(
        math.comb(bits, k) * rate**k * (1 - rate) ** (bits - k)
        for k in range(strength + 1)
    )


def read_all(changes, blocks=512):
    """Every page once, so that no two codewords are the same."""
    drive = small({"geometry.blocks": blocks} | changes, verify=False)
    return drive.run(Job(rw="read", bs="4k", iodepth=8, size="100%"))


def assert_binomial(count, trials, chance):
    spread = math.sqrt(trials * chance * (1 - chance))
    assert abs(count - trials * chance) < 4 * spread < count / 2


def measured_rate(result, bits=BCH_BITS):
    return result.stats.ecc.raw_errors / result.stats.ecc.codewords / bits


@pytest.mark.parametrize(
    ("changes", "bits", "strength", "rate"),
    [
        (BCH, BCH_BITS, 40, 3.2e-3),
        (BCH, BCH_BITS, 40, 4.5e-3),
        (BCH | {"ecc.codeword": 512, "ecc.strength": 8}, 4096 + 104, 8, 1e-3),
        (LDPC, 16384, 40, 2e-3),
    ],
)
def test_failing_codewords_follow_the_binomial_tail(
    changes, bits, strength, rate
):
    result = read_all(changes | fixed(rate))
    ecc, chance = result.stats.ecc, tail(bits, strength, rate)
    assert_binomial(ecc.failed_codewords, ecc.codewords, chance)
    in_a_page = ecc.codewords // ecc.reads
    assert_binomial(
        result.requests.failed, ecc.reads, 1 - (1 - chance) ** in_a_page
    )
    assert ecc.uncorrectable_reads == result.requests.failed


def test_a_retry_draws_afresh_at_a_lower_rate():
    ecc = read_all(BCH | fixed(5e-3) | {"retry.levels": 1}).stats.ecc
    chance = tail(BCH_BITS, 40, 5e-3) * tail(BCH_BITS, 40, 5e-3 * 0.85)
    assert_binomial(ecc.uncorrectable_codewords, ecc.codewords, chance)


def test_soft_reads_raise_the_strength():
    ecc = read_all(LDPC | fixed(3.2e-3) | {"ecc.soft_reads": 2}).stats.ecc
    assert_binomial(
        ecc.uncorrectable_codewords, ecc.codewords, tail(16384, 60, 3.2e-3)
    )
    assert ecc.soft_reads > ecc.reads


@pytest.mark.parametrize(
    ("fit", "cycles", "age", "expected"),
    [
        (TLC, 0, "0", 1.48e-3),
        (TLC, 1000, "0", 2.031e-3),
        (TLC, 1000, "30d", 3.067e-3),
        (TLC, 3000, "365d", 1.138e-2),
        (MLC, 3000, "0", 1.125e-4),
    ],
)
def test_the_formula_gives_its_check_values(fit, cycles, age, expected):
    wear = {"wear.pe_cycles": cycles, "wear.retention": age}
    rate = measured_rate(read_all(BCH | fit | wear))
    assert rate == pytest.approx(expected, rel=0.02)


def test_reads_disturb_their_block():
    drive = small(BCH | TLC | {"wear.pe_cycles": 1000}, verify=False)
    job = Job(rw="read", bs="4k", size="64k", loops=9999, requests=320)
    # The block's 16 pages have each been read about 1000 times by then.
    result = drive.run(job, warmup=15_840)
    assert measured_rate(result) == pytest.approx(6.948e-3, rel=0.05)


def test_data_written_in_the_run_ages_from_then():
    aged = BCH | TLC | {"wear.pe_cycles": 1000, "wear.retention": "10y"}
    day = 86400
    for wait, expected in (1, 2.031e-3), (30 * day, 3.067e-3):
        requests = [(0, "write", 0, 1 << 20), (wait, "read", 0, 1 << 20)]
        result = small(aged, precondition="empty").run(requests)
        assert measured_rate(result) == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    ("cycles", "age", "expected"),
    [
        (0, "0", 1e-4),
        (1000, "0", 2e-4),
        (1000, "5d", 6e-4),
        (9000, "9y", 3.6e-3),
    ],
)
def test_a_table_is_interpolated_in_the_logarithm(cycles, age, expected):
    table = {
        "errors.model": "table",
        "errors.table_cycles": [0, 2000],
        "errors.table_days": [0, 10],
        "errors.table_rates": [1e-4, 9e-4, 4e-4, 3.6e-3],
        "wear.pe_cycles": cycles,
        "wear.retention": age,
    }
    rate = measured_rate(read_all(BCH | table))
    assert rate == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    ("changes", "cycles"),
    [
        # A pass over 8752 bits takes 137 cycles, and a page has 4 codewords.
        (BCH, 4 * 137),
        (BCH | {"ecc.decoders": 2}, 2 * 137),
        (BCH | fixed(0.4), 4 * (2 * 137 + 40 * 8)),
        (LDPC, 4 * 256),
        (LDPC | fixed(0.4), 4 * 256 * 20),
    ],
)
def test_decoding_time(changes, cycles):
    assert small(changes).run(READ).breakdown_us.ecc == pytest.approx(
        cycles / 400
    )


def test_bch_takes_longer_for_each_error():
    result = small(BCH | fixed(2e-3)).run(READ)
    cycles = 4 * 2 * 137 + 8 * result.stats.ecc.raw_errors
    assert result.breakdown_us.ecc == pytest.approx(cycles / 400)


def test_retries_are_commands_on_the_bus(tmp_path):
    changes = BCH | fixed(0.4) | {"retry.levels": 3}
    result = small(changes).run(READ, bus_trace=tmp_path / "bus.csv")
    with (tmp_path / "bus.csv").open() as file:
        commands = [int(r[-1]) for r in csv.reader(file) if "cmd" in r]
    # LUN set features, and the read's confirm.
    assert (commands.count(0xD5), commands.count(0x30)) == (3, 4)
    assert result.breakdown_us.retry > 3 * (75 + 4096 / 333)
    assert result.breakdown_us.array == 75
    assert result.requests.failed == 1


def test_the_same_page_fails_again_until_it_is_rewritten():
    worn = BCH | TLC | {"wear.pe_cycles": 1000, "wear.retention": "10y"}
    kinds = ("read", "read", "write", "read")
    result = small(worn).run([(i, op, 0, 4096) for i, op in enumerate(kinds)])
    assert result.requests.failed == 2


def test_reclaim_moves_a_block_that_needs_retries():
    worn = BCH | TLC | {"wear.pe_cycles": 1000, "wear.retention": "1y"}
    worn |= {"retry.levels": 8}
    twice = [(0, "read", 0, 4096), (1, "read", 0, 4096)]
    kept = small(worn).run(twice, warmup=1)
    moved = small(worn | {"reclaim.retries": 1}).run(twice, warmup=1)
    assert kept.breakdown_us.retry > 75
    assert moved.breakdown_us.retry == 0


def test_reclaim_moves_a_block_that_was_read_often():
    for reads, reclaims in (9, 0), (10, 1):
        requests = [(i, "read", 0, 4096) for i in range(reads)]
        # The run lasts until the move is over.
        requests.append((20, "read", 1 << 20, 4096))
        ftl = small({"reclaim.reads": 10}).run(requests).stats.ftl
        assert (ftl.reclaims, ftl.moved_units) == (reclaims, 16 * reclaims)


def test_collection_cannot_bring_lost_data_back():
    worn = BCH | TLC | {"wear.pe_cycles": 1000, "wear.retention": "10y"}
    requests = [(0, "read", 0, 4096), (1, "read", 4096, 4096)]
    result = small(worn | {"reclaim.reads": 1}).run(requests)
    assert (result.stats.ftl.lost_units, result.requests.failed) == (16, 2)


@pytest.mark.parametrize(
    ("codeword", "strength", "highest"),
    [
        (512, 8, 5.5e-5),
        (1024, 24, 5.1e-4),
        (1024, 40, 1.3e-3),
        (1024, 72, 3.2e-3),
    ],
)
def test_the_rating_ends_where_the_code_does(codeword, strength, highest):
    code = {"ecc.codeword": codeword, "ecc.strength": strength}
    linear = {"errors.formula": [0, 1e-7, 1, 0, 1, 1, 0, 1, 1]}
    cycles = small(BCH | TLC | code | linear).facts["rated_cycles"]
    assert float(f"{cycles * 1e-7:.2g}") == highest


def test_the_rating_in_bytes_and_years():
    changes = {"ftl.mapping": "waf", "ftl.waf": 2.5, "nand.endurance": 3000}
    changes["endurance.writes_per_day"] = 2
    drive = small(changes, verify=False)
    rating = drive.run(writes(2000)).endurance
    assert rating.bytes == pytest.approx(drive.capacity * 600)
    assert rating.years == pytest.approx(300 / 365)
    assert drive.run(READ).endurance.bytes is None


def test_the_default_drive_is_healthy_when_new_and_slow_when_worn():
    job = Job(rw="randread", bs="4k", iodepth=1, requests=2000)
    new = Drive().run(job)
    worn = Drive(None, {"wear.pe_cycles": 3000, "wear.retention": "1y"}).run(
        job
    )
    assert new.stats.ecc.retries == 0 < new.stats.ecc.raw_errors
    assert worn.latency_us.mean > 2 * new.latency_us.mean
    assert worn.requests.failed == 0
    slower = Drive(None, {"nand.t_read": "86us", "geometry.blocks": 64}).run(
        job
    )
    assert slower.latency_us.mean - new.latency_us.mean == pytest.approx(
        30, abs=0.1
    )


def test_an_age_that_no_model_reads_is_pointed_out():
    aged = {"wear.retention": "0.5y"}
    assert "changes nothing" in small(aged).run(READ).warnings[0]
    assert small(aged | BCH | TLC).run(READ).warnings == []


def test_a_die_reclaims_one_group_at_a_time():
    drive = small({"reclaim.reads": 1})
    at_once = [(0, "read", group * 16 * 4096, 4096) for group in range(9)]
    assert drive.run(at_once).stats.ftl.reclaims == 1
    apart = [(i, *request[1:]) for i, request in enumerate(at_once)]
    assert drive.run(apart).stats.ftl.reclaims == 9


def test_pages_added_to_an_old_open_block_are_new():
    worn = BCH | TLC | {"wear.pe_cycles": 1000, "wear.retention": "10y"}
    # The fill's 393 units end in the middle of a block.
    drive = small(worn | {"ftl.over_provisioning": 0.3})
    new = [(0, "write", 0, 8192), (1, "read", 0, 8192)]
    assert drive.run(new).requests.failed == 0
    assert (
        drive.run([*new, (2, "read", 392 * 4096, 4096)]).requests.failed == 1
    )


def test_reclaim_goes_on_after_a_group_that_was_worn_out():
    worn = {"reclaim.reads": 1, "nand.endurance": 1, "wear.pe_cycles": 1}
    reads = [(group, "read", group * 16 * 4096, 4096) for group in range(2)]
    assert small(worn).run(reads).stats.ftl.reclaims == 2
