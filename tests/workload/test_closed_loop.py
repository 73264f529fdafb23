"""Drive.open(): requests that Python decides as it goes."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import KIB, small

from gemflash import Clock, Drive, InputError, Job, Trace
from gemflash.support.paths import CONFIGS

# Array, 8 KiB at 333 MB/s, and the commands' cycles.
READ_US = pytest.approx(75 + 8192 / 333, abs=1.5)


def test_a_read_and_a_pause():
    with Drive("reference").open() as drive:
        drive.submit("read", offset=0, size=8192, token="first")
        done = drive.wait()
        assert done == ("first", "read", "ok", READ_US, 0)
        drive.advance("1ms")
        assert drive.now_us == pytest.approx(done.latency_us + 1000)
    assert drive.result.requests.completed == 1
    assert drive.result.latency_us.mean == done.latency_us


@pytest.mark.parametrize("preset", ["reference", "tlc-nvme"])
def test_a_queue_kept_full_gives_what_the_same_job_does(preset):
    job = Job(rw="write", bs="8k", iodepth=16, requests=3000)
    with Drive(preset).open() as drive:
        for number in range(3000):
            if number >= 16:
                drive.wait()
            drive.submit("write", number * 8192, 8192)
    expected = Drive(preset).run(job)
    for field in "latency_us", "seconds", "waf", "request_length":
        assert drive.result[field] == expected[field]


def test_its_log_replays_to_the_same_latencies(tmp_path):
    with small().open(log=tmp_path / "log.csv") as drive:
        for number in range(300):
            op = ("write", "read", "trim")[number % 3]
            drive.submit(op, number * 37 % 400 * 4 * KIB, 4 * KIB)
            drive.advance("300us")
    replayed = small().run(Trace(tmp_path / "log.csv"))
    assert replayed.latency_us == drive.result.latency_us


def test_a_timeout_passes_and_the_request_goes_on():
    with Drive("reference").open() as drive:
        drive.submit("read", 0, 8192)
        assert drive.wait("60us") is None
        assert drive.now_us == 60
        assert drive.wait("60us").latency_us == drive.now_us == READ_US


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(0, 399), st.integers(0, 900)),
        min_size=1,
        max_size=30,
    )
)
def test_drives_on_one_clock_act_as_each_does_alone(steps):
    def play(clock, drives):
        for second, unit, pause in steps:
            if drive := drives[second]:
                token = (second, clock.now_us)
                drive.submit("write", unit * 4 * KIB, 4 * KIB, token)
            clock.advance(f"{pause}us")
        return [clock.wait() for second, *_ in steps if drives[second]]

    clock = Clock()
    with small().open(clock) as one, small().open(clock) as other:
        together = play(clock, [one, other])
    ends = [round(done.token[1] + done.latency_us, 5) for done in together]
    assert ends == sorted(ends)
    with small().open() as one:
        alone = play(one.clock, [one, None])
    assert alone == [done for done in together if not done.token[0]]


def test_waiting_for_one_drive_keeps_the_others_completions():
    clock = Clock()
    with small().open(clock) as one, small().open(clock) as other:
        one.submit("read", 0, 4 * KIB, "quick")
        other.submit("write", 0, 4 * KIB, "slow")
        assert other.wait().token == "slow"
        then = clock.now_us
        assert (one.wait().token, clock.now_us) == ("quick", then)


def test_tenants_and_failures_are_told():
    unreadable = {"errors.model": "fixed", "errors.rate": 0.3}
    with small(unreadable | {"ecc.type": "bch"}).open() as drive:
        drive.submit("read", 0, 512, tenant=3)
        assert drive.wait().outcome == "media_error"
        drive.submit("flush")
    assert [one["tenant"] for one in drive.result.tenants] == [0, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("erase", 0, 512), "'erase' is unknown"),
        (("read", 0, 0), "give a size"),
        (("read", 100, 512), "multiples of 512"),
        (("read", -512, 512), "keep within the drive's 1638400"),
        (("write", 1638400, 512), "keep within"),
        (("read", 0, 2**62), "keep within"),
        (("read", 0, 2**70), "give whole numbers"),
        (("read", 0.5, "4k"), "give whole numbers"),
        (("flush", 0, 512), "no offset or size"),
    ],
)
def test_a_bad_request_is_refused_and_the_drive_goes_on(arguments, message):
    with small().open() as drive:
        with pytest.raises(InputError, match=message):
            drive.submit(*arguments)
        drive.submit("read", 0, 512)
    assert drive.result.requests.submitted == 1


def test_misuse_is_named():
    with small().open() as drive:
        with pytest.raises(InputError, match="no request is outstanding"):
            drive.wait()
        with pytest.raises(InputError, match="advance: cannot read '5'"):
            drive.advance(5)
        with pytest.raises(InputError, match="once the with block has ended"):
            _ = drive.result
    with pytest.raises(InputError, match="the drive is closed"):
        drive.submit("flush")
    with pytest.raises(InputError, match="workload needs one"):
        small(precondition="workload").open()


def test_a_mirrored_pair_cuts_its_tail_by_hedging():
    script = CONFIGS / "python/hedged_reads.py"
    rows = subprocess.check_output([sys.executable, script], text=True)
    plain, hedged = (row.split() for row in rows.splitlines()[1:])
    assert float(hedged[2]) < float(plain[2]) / 2
