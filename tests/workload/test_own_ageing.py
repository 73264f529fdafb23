"""--precondition workload, and scatter."""

import csv
from collections import Counter

import pytest
from small_drives import small, writes

from gemflash import InputError, Job, Trace

BLOCKS = {"geometry.blocks": 256, "geometry.pages": 32}
PACED = BLOCKS | {"ftl.pacing": "credit", "ftl.over_provisioning": 0.25}


def aged(changes=PACED, **options):
    return small(changes, precondition="workload", **options)


def offsets(job, tmp_path):
    small(BLOCKS).run(job, log=tmp_path / "log.csv")
    with (tmp_path / "log.csv").open() as file:
        return [int(row["offset"]) for row in csv.DictReader(file)]


def test_only_the_regions_are_filled():
    jobs = [
        Job(rw="read", offset="4m", size="1m"),
        Job(rw="randwrite", offset="8m", size="2m", requests=10),
        Job(rw="randread", offset="9m", size="2m", requests=300),
    ]
    result = aged().run(jobs)
    assert result.stats.ftl.valid_units == 256 + 768
    assert result.requests.unmapped_reads == 0
    assert result.precondition == "workload"


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"size": "60%"},
        {"random_distribution": "zoned:80/20:20/80", "scatter": 1},
        {"random_distribution": "zoned:100/30:0/70", "scatter": 1},
        {"rw": "write"},
    ],
    ids=["uniform", "part", "skewed", "partly-cold", "in-order"],
)
def test_a_short_run_gives_what_a_long_warm_up_does(keys):
    job = writes(6000, iodepth=4, **keys)
    changes = PACED | {"ftl.steady_passes": 12}
    timed = aged(changes | {"ftl.steady_passes": 0}, verify=False)
    expected = timed.run(job, warmup=60_000).waf
    assert aged(changes).run(job).waf == pytest.approx(expected, rel=0.06)


def test_trims_age_the_drive_too():
    rates = {"requests": 4000, "rate_iops": 100}
    result = aged().run(
        [Job(rw="randwrite", **rates), Job(rw="randtrim", **rates)]
    )
    # Each unit was last written or last trimmed, with equal chances.
    units = result.capacity.capacity_bytes / 4096
    assert result.stats.ftl.valid_units == pytest.approx(units / 2, rel=0.05)
    assert result.waf < 1.2


def test_a_trace_ages_the_drive(tmp_path):
    log = tmp_path / "log.csv"
    small(PACED).run(writes(30_000), log=log)
    result = aged().run(Trace(log, iodepth=4), requests=3000)
    assert result.waf > 2
    assert result.stats.ftl.collections > 0


def test_there_must_be_a_workload(command, tmp_path):
    with pytest.raises(InputError, match="workload needs one"):
        aged().save_image(tmp_path / "image")
    done = command(
        "linux", "--precondition", "workload", "--", "true", status=2
    )
    assert "not known beforehand" in done.stderr


def test_scatter_is_one_permutation(tmp_path):
    job = Job(rw="read", size="2m", offset="1m", loops=2, scatter=1)
    seen = offsets(job, tmp_path)
    assert seen[:512] == seen[512:] != sorted(seen[:512])
    assert sorted(seen[:512]) == list(range(1 << 20, 3 << 20, 4096))


def test_copies_share_hot_blocks_that_lie_all_over(tmp_path):
    job = Job(
        size="4000k",
        random_distribution="zoned:100/10:0/90",
        scatter=1,
        numjobs=4,
        requests=4000,
    )
    hot = set(offsets(job, tmp_path))
    assert len(hot) == 100
    fifths = Counter(offset // (800 << 10) for offset in hot)
    assert len(fifths) == 5
    assert max(fifths.values()) < 40
