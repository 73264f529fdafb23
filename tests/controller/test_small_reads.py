"""Sequential reads that share a sense or are read ahead, and rate ceilings."""

import pytest
from small_drives import small

from gemflash import Drive, Job

LARGE_PAGES = {"geometry.page_size": "16KiB", "ftl.mapping_unit": "4KiB"}
SHARED = LARGE_PAGES | {"channel.share_senses": True}
STREAMS = LARGE_PAGES | {
    "buffer.read_ahead": "64KiB",
    "buffer.read_streams": 4,
}
MANY_DIES = {
    "geometry.channels": 8,
    "geometry.ways": 4,
    "channel.rate": "2GT/s",
}


def senses(result):
    return sum(d["reads"] for c in result.stats["channels"] for d in c["dies"])


@pytest.mark.parametrize("verify", [False, True])
@pytest.mark.parametrize(("changes", "each"), [(LARGE_PAGES, 4), (SHARED, 1)])
def test_queued_reads_of_a_page_share_one_sense(changes, each, verify):
    job = Job(rw="read", iodepth=4, requests=400)
    assert senses(small(changes, verify=verify).run(job)) == 100 * each


def test_a_read_that_comes_later_senses_again():
    assert senses(small(SHARED).run(Job(rw="read", requests=400))) == 400


def test_a_page_that_is_read_without_end_starves_no_write():
    jobs = [
        Job(rw="read", size="16k", iodepth=32, requests=20_000),
        Job(rw="write", offset="1m", requests=1),
    ]
    changes = SHARED | {"channel.scheduler": "fifo"}
    assert small(changes).run(jobs).latency_us.write.max < 3000


def test_each_stream_is_read_ahead_among_random_reads():
    streams = Job(rw="read", numjobs=3, offset_increment="2m", size="1m")
    result = small(STREAMS).run([streams, Job(rw="randread", requests=100)])
    assert result.stats.buffer.cache_hits > 0.9 * 768


def test_random_reads_are_neither_read_ahead_nor_kept():
    job = Job(
        rw="randread", bs="4k", blockalign="8k", size="64k", requests=300
    )
    result = small(STREAMS).run(job)
    assert senses(result) == 300


@pytest.mark.parametrize("depth", [1, 64])
def test_the_default_drive_reads_in_order_faster_than_at_random(depth):
    in_order, at_random = (
        Drive().run(Job(rw=rw, iodepth=depth, requests=20_000)).iops
        for rw in ("read", "randread")
    )
    assert in_order > 2 * at_random


def test_write_commands_have_a_ceiling():
    drive = small(MANY_DIES | {"firmware.write_interval": "100us"})
    result = drive.run(Job(rw="write", iodepth=32, requests=3000))
    assert result.iops == pytest.approx(10_000, rel=0.01)
    assert result.bottleneck.part == "write_commands"


@pytest.mark.parametrize("size", ["4k", "16k"])
def test_read_data_has_a_ceiling(size):
    drive = small(MANY_DIES | {"buffer.staging_mb_per_s": 200})
    result = drive.run(Job(bs=size, iodepth=64, requests=3000))
    assert result.mb_per_s == pytest.approx(200, rel=0.01)
    assert result.bottleneck.part == "read_data"


@pytest.mark.parametrize(
    ("arrives", "waits"),
    # The pulses run from 0 to 200 us, 300 to 500, 600 to 800 and 900 on.
    [(50, 150), (490, 10), (550, 0), (650, 150)],
)
@pytest.mark.parametrize("t_prog", ["1000us", "1130us"])
@pytest.mark.parametrize("verify", [False, True])
def test_a_suspend_waits_for_the_pulse_but_not_the_verify(
    arrives, waits, t_prog, verify
):
    changes = {
        "channel.rate": "4800MT/s",
        "nand.t_prog": t_prog,
        "nand.suspend": "all",
        "nand.t_suspend": 0,
        "nand.t_pulse": "200us",
        "nand.t_verify": "100us",
    }
    jobs = [
        Job(rw="write", requests=1),
        Job(rw="read", offset="1m", requests=1, startdelay=f"{arrives}us"),
    ]
    pulsed, at_once = (
        small(changes | more, verify=verify).run(jobs).latency_us.read.mean
        for more in ({}, {"nand.t_pulse": 0})
    )
    # The program starts after its 1.5 us on the bus.
    assert pulsed - at_once == pytest.approx(waits, abs=2)


@pytest.mark.parametrize("suspend", ["none", "all"])
def test_a_read_may_join_a_sense_at_the_instant_that_it_ends(suspend):
    # Channels keep in step, and a dead die's read asks the others at once.
    drive = small(
        SHARED
        | {"geometry.channels": 4, "geometry.planes": 2, "failure.dies": [0]}
        | {"nand.independent_planes": True, "nand.suspend": suspend}
        | {"ftl.stripe_dies": 0, "ftl.parity": 1, "ftl.over_provisioning": 1.5}
    )
    job = Job(rw="randread", bs="4k", size="128k", iodepth=4, norandommap=1)
    result = drive.run(job.replace(requests=500))
    assert (result.requests.completed, result.requests.failed) == (500, 0)
