"""Tenants: their shares of the drive, and their own figures."""

import pytest
from closed_forms import greedy
from small_drives import KIB, small, writes

from gemflash import Drive, InputError, Job

FAIR = {"controller.scheduler": "fair"}
FOUR_DIES = {"geometry.channels": 2, "geometry.ways": 2, "geometry.dies": 1}
SMALL = FOUR_DIES | {"geometry.blocks": 64, "geometry.pages": 32}
SMALL |= {"ftl.over_provisioning": 0.25}
HALVES = [{"size": "50%"}, {"offset": "50%", "size": "50%"}]


def timed(rw, bs, depth, time="200ms", **keys):
    return Job(rw=rw, bs=bs, iodepth=depth, runtime=time, time_based=1, **keys)


@pytest.mark.parametrize(
    ("preset", "changes", "rw", "bs", "time"),
    [
        ("reference", FOUR_DIES, "randread", "8k", "1s"),
        ("reference", FOUR_DIES, "randwrite", "8k", "3s"),
        ("reference", {}, "randread", "128k", "1s"),
        ("tlc-nvme", {}, "randwrite", "4k", "200ms"),
    ],
)
def test_depths_of_16_and_512_get_equal_shares(preset, changes, rw, bs, time):
    jobs = [timed(rw, bs, depth, time) for depth in (16, 512)]
    plain, fair = (
        Drive(preset, changes | more).run(jobs, warmup="50ms")
        for more in ({}, FAIR)
    )
    first = [
        run.jobs[0]["requests"] / run.requests.completed
        for run in (plain, fair)
    ]
    # By Little's law, in the ratio of the depths.
    assert first[0] == pytest.approx(16 / 528, rel=0.25)
    assert first[1] == pytest.approx(0.5, abs=0.025)
    assert fair.iops == pytest.approx(plain.iops, rel=0.1)


def test_shares_are_of_bytes():
    jobs = [timed("randread", bs, 64, "2s") for bs in ("8k", "64k")]
    small_, large = Drive("reference", FOUR_DIES | FAIR).run(jobs).jobs
    assert small_["bytes_read"] == pytest.approx(large["bytes_read"], rel=0.03)


def test_what_a_light_tenant_leaves_goes_to_the_other():
    jobs = [
        timed("randread", "8k", 1, rate_iops=1000),
        timed("randread", "8k", 512),
    ]
    plain, fair = (
        Drive("reference", more).run(jobs, warmup="10ms")
        for more in ({}, FAIR)
    )
    assert fair.iops > 0.9 * plain.iops
    latency = [run.jobs[0]["latency_us"]["mean"] for run in (plain, fair)]
    assert latency[1] < latency[0] / 4


def test_one_tenant_is_not_held_back_and_is_told_so():
    job = timed("randread", "8k", 512, "20ms")
    plain, fair = (Drive("reference", more).run(job) for more in ({}, FAIR))
    assert fair.iops == plain.iops
    assert "only one tenant" in fair.warnings[0]


def test_a_job_that_pads_pays_for_its_own_padding():
    """A lone write of 4 KiB programs a page of 16, and nothing is moved."""
    drive = small(
        {"geometry.page_size": "16KiB", "ftl.mapping_unit": "4KiB"},
        precondition="empty",
    )
    result = drive.run(
        [
            Job(rw="write", bs="4k", requests=20, name="padded"),
            Job(rw="write", bs="16k", offset="1m", requests=20, stonewall=1),
            Job(rw="read", bs="4k", requests=5, stonewall=1),
        ]
    )
    assert [job["waf"] for job in result.jobs] == [4, 1, None]
    assert result.tenants[0]["name"] == "padded"
    for job, tenant in zip(result.jobs, result.tenants, strict=True):
        assert job["latency_us"]["read"] == tenant["latency_us"]["read"]
        assert job["latency_us"]["write"] == tenant["latency_us"]["write"]


def test_one_writers_amplification_is_the_drives():
    reader = Job(rw="randread", bs="4k", requests=100)
    for jobs in [writes(2000)], [writes(2000), reader]:
        result = small().run(jobs)
        assert result.jobs[0]["waf"] == result.waf > 1


def in_order_beside_random(changes, **options):
    jobs = [
        Job(rw=rw, bs="8k", iodepth=4, requests=40_000, **half)
        for rw, half in zip(("write", "randwrite"), HALVES, strict=True)
    ]
    return Drive("reference", SMALL | changes, verify=True, **options).run(
        jobs, warmup=40_000
    )


def test_the_jobs_amplifications_make_up_the_drives():
    result = in_order_beside_random({})
    total = sum(job["waf"] * job["bytes_written"] for job in result.jobs)
    assert total == pytest.approx(result.waf * result.requests.bytes_written)
    # In shared groups, even data that is written in order gets moved.
    assert 1.1 < result.jobs[0]["waf"] < result.jobs[1]["waf"]


@pytest.mark.parametrize("start", ["fill", "steady", "workload"])
def test_on_dies_of_its_own_a_job_is_amplified_as_if_alone(start):
    result = in_order_beside_random(
        {"tenants.dies": "2,2"}, precondition=start
    )
    assert result.jobs[0]["waf"] == pytest.approx(1, abs=0.02)
    alone = greedy(1 / (1 - result.capacity.effective_spare_factor), 64)
    assert result.jobs[1]["waf"] == pytest.approx(alone, rel=0.05)
    assert not [each for each in result.warnings if "tenant" in each]


@pytest.mark.parametrize("pacing", ["none", "credit"])
def test_on_dies_of_its_own_a_reader_never_meets_the_writer(pacing):
    reader = timed("randread", "8k", 1, **HALVES[0])
    writer = timed("randwrite", "8k", 32, **HALVES[1])

    def slowest(changes, *jobs):
        settings = SMALL | {"ftl.pacing": pacing} | changes
        drive = Drive("reference", settings, precondition="steady")
        return drive.run(jobs).jobs[0]["latency_us"]["max"]

    own = {"tenants.dies": "2,2"}
    assert slowest(own, reader, writer) == slowest(own, reader)
    assert slowest({}, reader, writer) > 5 * slowest({}, reader)


def test_a_job_that_strays_from_its_dies_is_warned_of():
    drive = Drive("reference", SMALL | {"tenants.dies": "1,3"})
    result = drive.run(Job(rw="randread", bs="8k", requests=4000, name="all"))
    assert result.tenants[0]["stray_requests"] == pytest.approx(3000, rel=0.05)
    assert "requests to another tenant's dies" in result.warnings[0]


def test_with_a_share_of_the_buffer_a_light_writer_never_waits():
    jobs = [
        timed("randwrite", "8k", 1, rate_iops=200),
        timed("randwrite", "8k", 64),
    ]

    def light(changes):
        settings = FOUR_DIES | {"buffer.size": "1MiB"} | changes
        return Drive("reference", settings).run(jobs).jobs[0]["latency_us"]

    assert light({})["mean"] > 1000
    assert light({"tenants.buffer": "1,3"})["max"] == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tenants.dies": "1,2"}, "add up to 3; share out all 4 dies"),
        ({"tenants.dies": "1,3", "ftl.stripe_dies": 2}, "a group spans 2"),
        ({"tenants.dies": "2,2", "ftl.mapping": "demand"}, "use ftl.mapping"),
        ({"tenants.dies": "2,2", "ftl.mapping": "hybrid"}, "sets no dies"),
        ({"tenants.dies": "2,2", "ftl.mapping": "waf"}, "sets no dies"),
        ({"tenants.buffer": "1,1"}, "need a buffer.size"),
        (
            {"tenants.buffer": "1,99", "buffer.size": 800 * KIB},
            "a share has only 8KiB, but needs more than 16KiB",
        ),
    ],
)
def test_shares_that_cannot_work_are_refused(changes, message):
    with pytest.raises(InputError, match=f"^tenants.*{message}"):
        Drive("reference", SMALL | changes)


def test_an_image_must_have_the_dies_shared_out_alike(tmp_path):
    Drive("reference", SMALL).save_image(tmp_path / "image")
    own = SMALL | {"tenants.dies": "2,2"}
    with pytest.raises(InputError, match=r"tenants\.dies: the saved state"):
        Drive("reference", own, image=tmp_path / "image").run(writes(1))
