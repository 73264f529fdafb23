"""The history shows a write cliff as a researcher plots it."""

import csv
import math
from functools import cache

import pytest
from small_drives import small, writes

from gemflash import Job, Report

CLIFF = {
    "geometry.blocks": 128,
    "geometry.pages": 128,
    "ftl.pacing": "credit",
    "ftl.over_provisioning": 0.2,
}
JOBS = [
    writes(7000, name="<b>writer</b>", iodepth=4),
    Job("reader", rate_iops=100, runtime="8s", time_based=True),
]


@cache
def cliff():
    return small(CLIFF | {"history.interval": "250ms"}).run(JOBS)


def test_the_user_picks_the_resolution():
    ends = cliff().series.history["end_s"]
    assert ends[:-1] == pytest.approx([0.25 * n for n in range(1, len(ends))])


def test_too_fine_a_resolution_is_doubled_and_warned_of():
    result = small({"history.interval": "1us"}).run(Job(requests=300))
    assert 2048 <= len(result.series.history["end_s"]) <= 4096
    assert any("history.interval was raised" in w for w in result.warnings)


def test_each_interval_agrees_with_the_request_log(tmp_path):
    log = tmp_path / "log.csv"
    history = small(CLIFF).run(JOBS, log=log).series.history
    with log.open() as file:
        done = [
            (int(row["complete_ps"]), int(row["submit_ps"]))
            for row in csv.DictReader(file)
        ]
    edges = [0, *(round(end * 1e12) for end in history["end_s"])]
    for row in range(len(edges) - 1):
        own = sorted(
            (end - start) / 1e6
            for end, start in done
            if edges[row] < end <= edges[row + 1]
        )
        for column, share in ("p50_us", 0.5), ("p99_us", 0.99), ("max_us", 1):
            expected = own[math.ceil(share * len(own)) - 1]
            assert history[column][row] == pytest.approx(expected, rel=0.02)


def test_free_groups_fall_until_the_cliff():
    free = cliff().series.history["free_groups"]
    # 128 groups hold 106.7 groups of data, and pacing keeps 3.5 free.
    assert 18 <= free[0] <= 21
    assert free[:6] == sorted(free[:6], reverse=True)
    assert all(1 <= count <= 3 for count in free[-20:])


def test_the_jobs_add_up_to_the_whole():
    by_job, history = cliff().series.job_history, cliff().series.history
    count = len(history["iops"])
    assert by_job["name"] == ["<b>writer</b>"] * count + ["reader"] * count
    writer, reader = by_job["iops"][:count], by_job["iops"][count:]
    sums = [one + other for one, other in zip(writer, reader, strict=True)]
    assert sums == pytest.approx(history["iops"])
    assert reader[-1] == 0
    assert by_job["p99_us"][-1] is None


def test_a_job_has_its_reads_and_writes_apart():
    writer, reader = cliff().jobs
    assert writer["latency_us"]["write"] == dict(cliff().latency_us.write)
    assert reader["latency_us"]["read"] == dict(cliff().latency_us.read)


def test_the_sentence_tells_the_phases_apart():
    result = small(CLIFF).run(JOBS[0])
    fresh, *_, sustained = result.bottleneck.phases
    assert fresh["iops"] == pytest.approx(1e6 / 763, rel=0.1)
    assert fresh["waf"] < 1.2 < 3 < sustained["waf"]
    assert sustained["longest_stage"] == "pacing"
    assert "phases" in result.bottleneck.sentence


def test_an_even_run_has_no_phases():
    result = small(CLIFF, precondition="steady").run(JOBS[0])
    assert result.bottleneck.phases == []


def test_the_report_draws_it_all():
    page = Report(cliff()).html
    for title in "Latency percentiles", "Free groups", "Requests by job":
        assert f"<h3>{title}</h3>" in page
    assert "<b>writer</b>" not in page
    assert "99th percentile by job: " in Report(cliff(), cliff()).html
