"""gemflash run and gemflash trace."""

import gzip
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import nullcontext

import pytest

from gemflash import Drive, Job
from gemflash.workload import player

SPC = b"0,2048,4096,r,0.25\n0,4096,8192,W,1.75\n"
RUN = ("run", "--drive", "reference")


def test_run_with_no_workload_options(command):
    result = command(*RUN, "--json").json
    assert result["requests"]["reads"] == 100_000
    (job,) = result["workload"]["parts"]
    assert (job["rw"], job["bs"], job["iodepth"]) == ("randread", "4k", "32")


def test_run_says_how_it_read_a_trace(command):
    done = command(*RUN, "--trace", "-", stdin=gzip.compress(SPC))
    assert "spc, times in s, addresses in sectors" in done.stdout


def test_run_shows_each_job(command):
    done = command(*RUN, "--job", "noisy-neighbour", "--runtime", "5ms")
    assert "reader-alone" in done.stdout
    assert "Fairness" in done.stdout


def test_trace_characterises_and_converts(command, tmp_path):
    facts = command("trace", "-", "--json", "-o", "out.csv", stdin=SPC).json
    assert (facts["format"], facts["bytes_written"]) == ("spc", 8192)
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [
        "0,0,read,1048576,4096,0",
        "1500000000,0,write,2097152,8192,0",
    ]
    assert "D events" in command("trace", "database").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--trace", "absent"), "absent: cannot open it"),
        (("--trace", "web", "--bs", "4k"), "--bs cannot go with --trace"),
        (("--wrap",), "--wrap is for --trace"),
        (("--rwmixread", "70"), "--rw randrw"),
        (("--log", "absent/log.csv"), "cannot write the request log"),
    ],
)
def test_options_that_would_do_nothing_exit_2(command, words, message):
    done = command(*RUN, *words, status=2)
    assert message in done.stderr
    assert not done.stdout


@pytest.mark.usefixtures("command")
def test_ctrl_c_prints_the_results_so_far(tmp_path):
    log = tmp_path / "log.csv"
    words = (*RUN, "--requests", str(10**12), "--json", "--log", log)
    with subprocess.Popen(
        [sys.executable, "-m", "gemflash", *words],
        stdout=subprocess.PIPE,
        # A background shell would have it ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while run.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        result = json.loads(run.communicate()[0])
    assert (run.returncode, result["partial"]) == (130, True)
    rows = len(log.read_bytes().splitlines()) - 1
    assert result["requests"]["submitted"] == rows
    assert result["requests"]["completed"] == rows


def test_ctrl_c_does_not_wait_for_a_long_backlog(monkeypatch):
    monkeypatch.setattr(player, "_GRACE_SECONDS", -1)
    monkeypatch.setattr(player, "_EVENTS_AT_A_TIME", 10)
    pressed = threading.Event()
    pressed.set()
    monkeypatch.setattr(player, "_interruptions", lambda: nullcontext(pressed))
    result = Drive("reference").run(Job(rw="randread", iodepth=1000))
    assert result.partial
    assert result.requests.submitted == 1000 > result.requests.completed
    assert "left requests or buffered writes unfinished" in result.warnings[0]
    assert result.to_json()
    assert result.summary().startswith("Partial ")


def test_a_whole_run_is_not_marked_partial():
    result = Drive("reference").run(Job(rw="randread", requests=10))
    assert result.summary().startswith("Drive ")
