"""fio's rules for queues, times and several jobs, by hand arithmetic."""

from collections import Counter
from itertools import pairwise

import pytest

from gemflash import Drive, InputError, Job
from gemflash.workload import read_fio

MS = 10**9
MIB = 1 << 20


@pytest.fixture
def played(saved, logged):
    """Words stand for lines; gives the result and the log's rows."""

    def play(words, **options):
        text = "\n".join(["[global]", "ioengine=libaio", *words.split()])
        return logged(read_fio(saved(text, "a.fio")), **options)

    return play


def letters(rows):
    return "".join(row["op"][0] for row in rows)


def bursts(rows):
    return list(Counter(row["submit_ps"] for row in rows).values())


@pytest.mark.parametrize("make", ["file", "Job"])
@pytest.mark.parametrize(("scatter", "hot_sets"), [(0, 4), (1, 1)])
def test_each_copy_has_its_own_hot_blocks(
    played, logged, make, scatter, hot_sets
):
    keys = {"rw": "randread", "size": "64m", "numjobs": 4, "number_ios": 500}
    keys |= {"random_distribution": "zipf:1.5", "scatter": scatter}
    words = " ".join(f"{key}={value}" for key, value in keys.items())
    _, rows = (
        played(f"[a] filename=f {words}")
        if make == "file"
        else logged(Job(**keys))
    )
    hottest = {
        Counter(r["offset"] for r in rows if r["job"] == copy).most_common(1)[
            0
        ][0]
        for copy in range(4)
    }
    assert len(hottest) == hot_sets


def test_rates_overrule_the_mix_in_a_file_but_not_in_a_job(played, logged):
    words = "[a] rw=randrw iodepth=8 rate_iops=2000,100 time_based runtime=1"
    counts = Counter(letters(played(words)[1]))
    assert counts == pytest.approx({"r": 2000, "w": 100}, abs=2)
    job = Job(rw="randrw", rate_iops="2000,100", time_based=1, runtime=1)
    assert letters(logged(job)[1]).count("r") == pytest.approx(100, abs=40)


def test_a_direction_with_no_limit_fills_the_gaps(played):
    _, rows = played("[a] rw=randrw rate_iops=,50 time_based runtime=100ms")
    # A write takes 0.8 ms and a read 0.1.
    assert letters(rows).count("w") == 5
    assert letters(rows).count("r") == pytest.approx(950, rel=0.05)


def test_a_job_ahead_of_its_rate_lets_its_queue_empty(played):
    words = "[a] rw=randread iodepth=32 rate_iops=40000 number_ios=9"
    # A read takes just over four gaps of 25 us.
    assert bursts(played(words)[1])[:2] == [1, 4]
    assert bursts(played(f"{words} io_submit_mode=offload")[1]) == [1] * 9


def test_a_startdelay_counts_from_the_runs_start(played):
    result, _ = played(
        "rate_iops=10 time_based runtime=1 stonewall [a] [b] startdelay=500ms "
        "[c] startdelay=3"
    )
    assert [job["start_seconds"] for job in result["jobs"]] == [0, 1, 3]


def test_a_job_that_waits_for_its_startdelay_holds_up_no_other(played):
    result, _ = played("size=4k [a] [b] stonewall startdelay=2 [c]")
    assert [job["start_seconds"] for job in result["jobs"]] == [0, 2, 0]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("iodepth_batch_complete_min=8", [8, 8, 8]),
        ("iodepth_batch_complete=4", [8, 4, 4, 4, 4]),
        ("iodepth_low=2", [8, 6, 6, 4]),
    ],
)
def test_a_full_queue_is_refilled_in_batches(played, words, expected):
    _, rows = played(
        f"[a] size=8k bs=8k io_size=192k iodepth=8 rw=randwrite "
        f"norandommap {words}"
    )
    assert bursts(rows)[0] == 8
    assert min(bursts(rows)[:-1]) >= min(expected[:-1])
    assert sum(bursts(rows)) == sum(expected)


def test_thinktime_follows_the_last_completion(played):
    _, rows = played("[a] size=24k thinktime=2ms thinktime_blocks=2")
    gaps = [b["submit_ps"] - a["complete_ps"] for a, b in pairwise(rows)]
    assert gaps == [0, 2 * MS, 0, 2 * MS, 0]


def test_verify_reads_back_once_the_writes_are_done(played):
    _, rows = played("[a] rw=randwrite size=32k iodepth=4 verify=crc32c")
    assert letters(rows) == "w" * 8 + "r" * 8
    assert [r["offset"] for r in rows[:8]] == [r["offset"] for r in rows[8:]]
    assert rows[8]["submit_ps"] == max(r["complete_ps"] for r in rows[:8])


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ({"runtime": "5ms", "time_based": 1}, {}),
        ({"runtime": "5ms", "rate_iops": 500}, {}),
        ({"requests": 9}, {}),
        ({"size": "1m"}, {"requests": 9}),
    ],
)
@pytest.mark.parametrize("rules", [0, 1])
def test_end_fsync_comes_however_a_job_ends(logged, keys, options, rules):
    job = Job(rw="write", iodepth=4, end_fsync=1, fio_rules=rules, **keys)
    *writes, flush = logged(job, **options)[1]
    assert (set(letters(writes)), flush["op"]) == ({"w"}, "flush")
    assert flush["submit_ps"] >= max(row["complete_ps"] for row in writes)


def test_reads_and_writes_share_one_random_map(logged):
    _, rows = logged(Job(rw="randrw", size="1m", norandommap=False))
    assert len({row["offset"] for row in rows}) == 256


def test_a_map_too_large_to_keep_still_repeats_no_block(tmp_path):
    job = Job(rw="randrw", norandommap=False, fio_rules=1, requests=30000)
    Drive("reference").run(job, log=tmp_path / "log")
    rows = (tmp_path / "log").read_text().splitlines()[1:]
    assert len({row.split(",")[3] for row in rows}) == 30000


def test_a_job_takes_fios_later_keys(logged):
    _, rows = logged(Job(rw="trimwrite:4k", size="16k", io_size="8k"))
    assert [(row["op"], row["offset"]) for row in rows] == [
        *(("trim", 0), ("write", 0), ("trim", 8192), ("write", 8192))
    ]


def test_jobs_share_the_files_that_their_format_names_alike(played):
    words = (
        "size=8k nrfiles=2 [a] filename_format=x$filenum [b] [c] "
        "filename_format=x$filenum"
    )
    places = sorted(
        (row["job"], row["offset"] // MIB) for row in played(words)[1]
    )
    assert places == [(0, 0), (0, 1), (1, 2), (1, 3), (2, 0), (2, 1)]


def test_a_replayed_log_keeps_to_its_depth_and_its_gaps(played, saved):
    times = (0, 1, 2, 1002)
    saved(
        "fio version 3 iolog\n"
        + "".join(f"{t} f read 0 4096\n" for t in times),
        "io",
    )
    _, rows = played("[a] read_iolog=io loops=3")
    assert [r["submit_ps"] for r in rows[1:3]] == [
        r["complete_ps"] for r in rows[:2]
    ]
    assert [row["submit_ps"] - rows[2]["submit_ps"] for row in rows[3:]] == [
        MS
    ]


def test_a_workload_start_takes_a_job_file(saved):
    text = "[a]\nrw=randwrite\nsize=50%\nnrfiles=2\nverify=md5\nnumber_ios=900"
    small = {"geometry.channels": 1, "geometry.ways": 1, "geometry.blocks": 32}
    drive = Drive(
        "reference",
        small | {"geometry.pages": 16, "ftl.over_provisioning": 0.5},
        precondition="workload",
        verify=True,
    )
    result = drive.run(read_fio(saved(text)))
    assert result.requests.reads == result.requests.writes > 0
    assert result.stats.ftl.collections > 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bs": "1g", "iodepth": 1000}, "limit of 64 GiB"),
        (
            {"iodepth": 65536, "numjobs": 64, "runtime": 1},
            "limit of 2,097,152",
        ),
        ({"rw": "write", "verify": "md5", "loops": 1}, "limit of 33,554,432"),
        ({"nrfiles": 4096, "numjobs": 4096}, "limit of 1,048,576 files"),
        (
            {
                "bssplit": "512:1k",
                "norandommap": 0,
                "fio_rules": 1,
                "numjobs": 64,
            },
            "limit of 2 GiB",
        ),
    ],
)
def test_work_that_cannot_fit_is_refused_by_its_limit(keys, message):
    with pytest.raises(InputError, match=message):
        Drive("reference").run(Job(**keys))


def test_a_cap_on_the_run_lets_a_whole_drive_verify_job_start():
    job = Job(rw="write", verify="md5", loops=1)
    assert Drive("reference").run(job, requests=50).requests.writes == 50


def test_too_many_queues_are_refused(drive):
    with pytest.raises(InputError, match="limit of 16,384 queues"):
        drive.run([Job(numjobs=4096, size="4k")] * 5)


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        # fio takes exitall for set, whatever its value.
        ("exitall=0", "exitall"),
        ("filename=a:b nrfiles=1", "nrfiles"),
        (
            "rw=trimwrite thinktime=2ms iodepth=8 iodepth_batch_complete=8",
            "thinktime",
        ),
    ],
)
def test_what_fio_would_not_take_as_written_is_refused(
    tmp_path, command, lines, key
):
    file = tmp_path / "job.fio"
    file.write_text("\n".join(["[job]", "ioengine=null", *lines.split()]))
    assert f": {key}: " in command("run", "--job", file, status=2).stderr


def test_no_thinktime_is_the_default_and_keeps_the_plain_rules():
    drive = Drive("reference")
    plain, zero = (
        drive.run(Job(requests=99, **keys)) for keys in ({}, {"thinktime": 0})
    )
    assert zero.seconds == plain.seconds
