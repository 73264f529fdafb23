"""What a result holds for the report, judged by hand or by the request log."""

import csv
import math
import random
from bisect import bisect_left
from itertools import pairwise

import pytest
from small_drives import mixed_jobs, random_settings, small, writes

from gemflash import Drive, Job

PS_PER_US = 1e6


def logged(drive, workload, folder, **options):
    """The result, and each request's completion and latency, in ps."""
    result = drive.run(workload, log=folder / "log.csv", **options)
    with (folder / "log.csv").open() as file:
        times = [
            (int(row["submit_ps"]), int(row["complete_ps"]))
            for row in csv.DictReader(file)
        ]
    first = min(start for start, _ in times)
    return result, [(end - first, end - start) for start, end in times]


@pytest.mark.parametrize("seed", range(12))
def test_the_series_agree_with_the_request_log(seed, tmp_path):
    rng = random.Random(seed)
    drive = Drive("reference", random_settings(rng), seed=seed)
    result, requests = logged(drive, mixed_jobs(rng, 150), tmp_path)
    series = result.series
    latencies = sorted(latency / PS_PER_US for _, latency in requests)

    slowest = latencies[-math.ceil(len(latencies) / 100) :]
    tail = sum(result.tail_breakdown_us.values())
    assert tail == pytest.approx(sum(slowest) / len(slowest), rel=1 / 16)
    assert tail >= result.latency_us.p99 * 0.999

    points = series.latency_percentiles
    for percent, latency in zip(points.percent, points.all_us, strict=True):
        rank = math.ceil(percent / 100 * len(latencies) - 1e-9)
        near = latencies[rank - 1 : rank + 1]
        assert near[0] * 0.999 <= latency <= near[-1] * 1.001

    bins = series.latency_histogram
    assert len(bins.requests) <= 64
    assert sum(bins.requests) == len(latencies)
    assert bins.requests == [
        bisect_left(latencies, high) - bisect_left(latencies, low)
        for low, high in zip(bins.from_us, bins.to_us, strict=True)
    ]

    history = series.history
    assert 32 <= len(history.end_s) <= 64
    assert history.end_s[-1] == result.seconds
    edges = [-1, *(round(end * 1e12) for end in history.end_s)]
    for index, (low, high) in enumerate(pairwise(edges)):
        inside = [latency for end, latency in requests if low < end <= high]
        rate = len(inside) / (high - low) * 1e12
        assert history.iops[index] == pytest.approx(rate)
        if inside:
            mean = sum(inside) / len(inside) / PS_PER_US
            assert history.latency_us[index] == pytest.approx(mean)
    written = sum(history.bytes_written)
    assert written == result.requests.bytes_written
    assert sum(history.bytes_programmed) / written == pytest.approx(result.waf)


def test_the_slowest_reads_are_those_behind_a_write():
    """One write in 200 requests holds the die, and so one read, for 750 us."""
    rows = [{"time": 0.0, "op": "write"}, {"time": 1e-9, "op": "read"}]
    rows += [{"time": n / 1000, "op": "read"} for n in range(1, 99)]
    table = {
        "time": [row["time"] for row in rows],
        "op": [row["op"] for row in rows],
        "offset": [4096 * n for n in range(100)],
        "size": [4096] * 100,
    }
    result = small().run(table)
    # The write's cycles and 4 KiB at 333 MT/s come before its program.
    ahead = 0.587 + 4096 / 333 + 0.1565 + 750 - 0.001
    assert result.tail_breakdown_us.die_wait == pytest.approx(ahead)
    assert result.tail_breakdown_us.array == 75
    assert result.breakdown_us.die_wait == pytest.approx(ahead / 100)
    assert "Slowest 1%     die wait 763.0, array 75.0" in result.summary()


def test_sums_that_outgrow_64_bits_stay_exact():
    """The n-th of 10,000 reads waits for n - 1 others, of a second each."""
    count = 10_000
    drive = small({"nand.t_read": "1s"}, verify=False)
    result = drive.run(Job(rw="randread", iodepth=count, requests=3 * count))
    assert result.latency_us.mean * 1e6 * 3 * count > 10 * 2**64
    assert result.breakdown_us.array == 1e6
    total = sum(result.breakdown_us.values())
    assert total == pytest.approx(result.latency_us.mean, rel=1e-12)
    tail = result.tail_breakdown_us
    assert tail.die_wait == pytest.approx(count * 1e6, rel=0.03)


def test_amplification_rises_once_collection_starts():
    history = small(precondition="empty").run(writes(4000)).series.history
    assert history.waf[0] == pytest.approx(1, abs=0.03)
    assert history.waf[-1] > 2


def test_a_warm_up_is_left_out_of_all_but_the_wear():
    drive = small(precondition="empty")
    whole = drive.run(writes(4000))
    rest = drive.run(writes(1000), warmup=3000)
    assert sum(rest.series.latency_histogram.requests) == 1000
    assert sum(rest.series.history.bytes_written) == 1000 * 4096
    assert rest.series.history.end_s[-1] == rest.seconds < whole.seconds
    programmed = sum(rest.series.history.bytes_programmed)
    assert programmed / (1000 * 4096) == pytest.approx(rest.waf, rel=0.01)
    assert rest.series.wear == whole.series.wear


def test_wear_counts_each_good_block_and_its_erases():
    changes = {"wear.pe_cycles": 100, "nand.bad_blocks": 1}
    result = small(changes).run(writes(3000))
    wear, spread = result.stats.wear, result.series.wear
    erases = result.stats.channels[0]["dies"][0]["erases"]
    assert sum(spread.blocks) == 31
    assert wear.mean == pytest.approx(100 + erases / 31)
    assert spread.erases == list(range(wear.least, wear.most + 1))
    counts = zip(spread.erases, spread.blocks, strict=True)
    assert sum((each - 100) * blocks for each, blocks in counts) == erases


def test_a_wide_spread_of_wear_takes_few_ranges():
    job = writes(20_000, size="32k")
    result = small({"ftl.wear_leveling": "none"}).run(job)
    spread = result.series.wear
    assert result.stats.wear.most > 64
    assert 16 <= len(spread.erases) <= 32
    assert sum(spread.blocks) == 32


def test_requests_that_take_no_time_give_finite_series():
    result = small(precondition="empty").run(Job(rw="read", requests=5))
    assert result.series.history.iops == [0]
    assert result.series.latency_histogram.requests == [5]
    assert not any(result.tail_breakdown_us.values())
    assert "NaN" not in result.to_json()
