"""Synthetic jobs, judged by the requests that reach the drive."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemflash import Drive, InputError, Job
from gemflash.workload import request_length

MS = 10**9
MIB = 1 << 20


def column(rows, name):
    return [row[name] for row in rows]


def deepest(rows):
    changes = [(row["submit_ps"], 1) for row in rows]
    changes += [(row["complete_ps"], -1) for row in rows]
    depth = most = 0
    for _, change in sorted(changes):
        depth += change
        most = max(most, depth)
    return most


def test_a_sequential_job_walks_its_region_and_wraps(logged):
    job = Job(rw="read", bs="8k", offset="1m", size="24k", requests=5)
    offsets = column(logged(job)[1], "offset")
    assert offsets == [MIB + 8192 * step for step in (0, 1, 2, 0, 1)]


@pytest.mark.parametrize("depth", [1, 7])
def test_the_queue_is_kept_full(logged, depth):
    result, rows = logged(Job(iodepth=depth, requests=200))
    assert result["requests"]["completed"] == len(rows) == 200
    assert deepest(rows) == depth
    refills = column(rows, "submit_ps")[depth:]
    assert refills == sorted(column(rows, "complete_ps"))[:-depth]


@pytest.mark.parametrize(
    ("ending", "count"),
    [
        ({"size": "64k"}, 16),
        ({"size": "64k", "loops": 3}, 48),
        ({"size": "64k", "io_size": "20k"}, 5),
        ({"size": "64k", "io_size": "50%"}, 8),
        ({"size": "64k", "number_ios": 3, "loops": 2}, 6),
        ({"size": "64k", "numjobs": 2}, 32),
        ({"requests": 10, "numjobs": 4}, 10),
        ({"requests": 99, "size": "8k", "loops": 2}, 4),
        ({"rate_iops": 1000, "runtime": "20ms"}, 20),
        (
            {"rate": "4000k", "runtime": 0.02, "size": "8k", "time_based": 1},
            20,
        ),
    ],
)
def test_each_way_to_end(logged, ending, count):
    assert len(logged(Job(**ending))[1]) == count


@given(st.integers(1, 300))
@settings(derandomize=True, max_examples=15, deadline=None)
def test_the_random_map_visits_each_block_once_a_pass(logged, blocks):
    job = Job(size=4096 * blocks, norandommap=False, loops=2, iodepth=8)
    offsets = column(logged(job)[1], "offset")
    everywhere = list(range(0, 4096 * blocks, 4096))
    assert sorted(offsets[:blocks]) == sorted(offsets[blocks:]) == everywhere
    assert blocks < 10 or everywhere != offsets[:blocks] != offsets[blocks:]


def test_the_seeds_alone_decide_the_offsets(logged):
    def offsets(seed=0, **more):
        job = Job(requests=20, randseed=seed, **more)
        return column(logged(job)[1], "offset")

    assert offsets() == offsets(iodepth=4) != offsets(seed=1)
    assert len(set(offsets(numjobs=2))) == 20


def test_mix_sizes_and_alignment(logged):
    job = Job(
        rw="randrw",
        rwmixread=70,
        bssplit="4k/50:8k/:16k/,32k",
        blockalign="64k",
        iodepth=8,
        requests=4000,
    )
    _, rows = logged(job)
    shares = Counter((row["op"], row["bytes"] // 1024) for row in rows)
    expected = {("read", 4): 1400, ("read", 8): 700, ("read", 16): 700}
    assert shares == pytest.approx(expected | {("write", 32): 1200}, rel=0.1)
    assert all(offset % 65536 == 0 for offset in column(rows, "offset"))


@pytest.mark.parametrize("theta", [0.6, 1, 1.3])
def test_zipf_gives_each_rank_its_share(logged, theta):
    job = Job(random_distribution=f"zipf:{theta}", size="200k", requests=20000)
    counts = Counter(column(logged(job)[1], "offset")).most_common(3)
    total = sum(rank**-theta for rank in range(1, 51))
    expected = [20000 * rank**-theta / total for rank in (1, 2, 3)]
    assert [count for _, count in counts] == pytest.approx(expected, rel=0.08)


def test_pareto_sends_80_percent_to_20_percent(logged):
    job = Job(random_distribution="pareto:0.2", size="400k", requests=10000)
    hot = Counter(column(logged(job)[1], "offset")).most_common(20)
    assert sum(count for _, count in hot) == pytest.approx(8000, rel=0.03)


def test_percentage_random_leaves_runs(logged):
    _, rows = logged(Job(percentage_random=25, requests=2000))
    steps = [b - a for a, b in pairwise(column(rows, "offset"))]
    assert steps.count(4096) == pytest.approx(1500, rel=0.05)


def test_flushes_and_forced_writes(logged):
    job = Job(rw="write", size="20k", fsync=2, end_fsync=True, sync=True)
    _, rows = logged(job)
    assert "".join(row["op"][0] for row in rows) == "wwfwwfwf"
    assert all(row["fua"] == (row["op"] == "write") for row in rows)


def test_a_rate_spaces_the_requests(logged):
    job = Job(rate_iops=500, startdelay="1ms", requests=3)
    result, rows = logged(job)
    assert column(rows, "submit_ps") == [MS, 3 * MS, 5 * MS]
    assert result["offered_iops"] == pytest.approx(3 / 0.004)


def test_poisson_gaps_are_exponential(logged):
    job = Job(rate_iops=100, rate_process="poisson", iodepth=64, requests=3000)
    gaps = [b - a for a, b in pairwise(column(logged(job)[1], "submit_ps"))]
    assert sum(gaps) / 3000 == pytest.approx(10 * MS, rel=0.06)
    # 1 - 1/e of them are shorter than the mean.
    shorter = sum(gap < 10 * MS for gap in gaps)
    assert shorter / 3000 == pytest.approx(0.632, abs=0.03)


def test_copies_step_along_by_their_increment(logged):
    job = Job(rw="trim", size="4k", numjobs=3, offset_increment="1m")
    assert column(logged(job)[1], "offset") == [0, MIB, 2 * MIB]


def test_jobs_have_their_own_results_and_a_fairness(logged):
    result, _ = logged(
        [
            Job("slow", rate_iops=100, runtime=1),
            Job("fast", rate_iops=300, runtime=1),
            Job("late", rw="write", requests=5, stonewall=True),
        ]
    )
    slow, fast, late = result["jobs"]
    assert (slow["reads"], late["writes"]) == (100, 5)
    assert late["start_seconds"] == pytest.approx(fast["seconds"])
    assert result["fairness"] == pytest.approx(4**2 / (2 * 10), rel=0.01)


def test_a_cap_covers_all_the_jobs_and_names_the_unreached(logged):
    jobs = [Job(numjobs=3, iodepth=4), Job("second", stonewall=True)]
    result, rows = logged(jobs, requests=50)
    assert len(rows) == result["requests"]["submitted"] == 50
    assert any("second" in warning for warning in result["warnings"])


@pytest.mark.parametrize("warmup", [30, "30ms"])
def test_a_warm_up_is_run_but_not_counted(logged, warmup):
    job = Job(rate_iops=1000, iodepth=4, requests=20)
    result, rows = logged(job, warmup=warmup)
    assert len(rows) == 50
    counts = result["requests"]
    assert counts["submitted"] == counts["completed"] == 20
    assert result["jobs"][0]["requests"] == 20
    assert result["seconds"] == pytest.approx(0.019, abs=0.0003)


def test_a_warm_up_with_requests_outstanding_leaves_whole_counts(logged):
    result, rows = logged(Job(iodepth=16, numjobs=2), warmup=100, requests=40)
    assert len(rows) == 140
    assert result["requests"]["completed"] == 40


def test_a_warm_up_may_not_take_the_whole_workload(drive):
    with pytest.raises(InputError, match="shorten the warm-up"):
        drive.run(Job(size="40k"), warmup=100)


def test_a_timed_job_whose_requests_take_no_time_is_refused():
    drive = Drive("reference", precondition="empty")
    with pytest.raises(InputError, match="would never end"):
        drive.run(Job(runtime=1, time_based=True))
    assert drive.run(Job()).to_dict()["jobs"][0]["requests"] == 100_000


def test_ramp_time_is_left_out_of_the_job(logged):
    job = Job(rate_iops=1000, ramp_time="5ms", runtime="10ms")
    result, rows = logged(job)
    assert (len(rows), result["jobs"][0]["requests"]) == (15, 10)


def test_request_length(logged):
    job = Job(bssplit="4k/75:64k/25", requests=5000)
    expected = {"mean_bytes": 19456, "mode_bytes": 4096, "mode_share": 0.75}
    assert request_length(job) == pytest.approx(expected, rel=0.05)
    assert logged(job)[0]["request_length"] == pytest.approx(
        expected, rel=0.05
    )
    assert request_length(Job(rw="trim")) is None


def test_a_job_can_be_made_again_from_a_result(logged):
    result, rows = logged(Job(rw="randrw", bs="4k,8k", requests=30))
    assert logged(Job(**result["workload"]["parts"][0]))[1] == rows


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"iodept": 4}, "did you mean iodepth"),
        ({"iodepth": 0}, "iodepth: 0 is out of range"),
        ({"requests": 0}, "requests: 0"),
        ({"bs": 1000}, "multiple of 512"),
        ({"bs": "2g"}, "from 512 to 1g"),
        ({"bs": "four"}, "bs: cannot read 'four'"),
        ({"bssplit": "4k/50:8k/40"}, "add up to 90"),
        ({"random_distribution": "normal"}, "not supported"),
        ({"time_based": True}, "give a runtime"),
        ({"size": "1t"}, "size: 1t reaches past the drive's end"),
        ({"offset": "1t"}, "offset: the job would start past"),
        ({"offset": 100}, "inside a sector"),
        ({"size": "4k", "bs": "8k"}, "less than one request"),
    ],
)
def test_a_bad_job_is_refused_by_key(drive, keys, message):
    with pytest.raises(InputError, match=message):
        drive.run(Job(**keys))
