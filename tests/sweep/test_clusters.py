"""Dask's part: what it listens on, and how it fails and stops."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from gemflash import Job, Sweep, __version__
from gemflash.studies.sweep import load
from gemflash.support.paths import CONFIGS, MODEL, PACKAGE

ENDLESS = 10**12
SWEEP = ("-m", "gemflash", "sweep", "--outdir", "out", "--json")
ON_LOOPBACK = (
    *("--host", "127.0.0.1", "--no-dashboard"),
    *("--dashboard-address", "127.0.0.1:0"),
)
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def kept():
    return len(list(Path("out/points").glob("*.json")))


@pytest.fixture
def midway(start, until, busy_point):
    """A local sweep with one point done, one running and one to come."""
    counts = f"requests=5,{ENDLESS},7"
    sweep = start(*SWEEP, "--workers", 1, "--vary", counts, process_group=0)
    until(kept)
    return sweep, busy_point(sweep)


def test_a_crash_costs_one_point(midway):
    sweep, point = midway
    listening = [
        connection.laddr.ip
        for process in (sweep, point)
        for connection in process.net_connections()
    ]
    assert set(listening) == {"127.0.0.1"}

    point.send_signal(signal.SIGABRT)
    out, errors = sweep.communicate()
    counts = [result["requests"]["completed"] for result in json.loads(out)]
    assert (sweep.returncode, counts) == (1, [5, 7])
    assert f"requests={ENDLESS}: its process crashed (Aborted)" in errors


@pytest.mark.parametrize(
    ("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)]
)
def test_a_stopped_sweep_leaves_no_process_and_resumes(
    midway, gone, command, ending, status
):
    sweep, point = midway
    sweep.send_signal(ending)
    _, errors = sweep.communicate()
    assert (sweep.returncode, "Traceback" in errors) == (status, False)
    assert gone([point])
    assert len(load("out").failures) == 2
    _, _, errors = command(*SWEEP[2:], "--vary", "requests=5,7")
    assert "1 of 2 points are already in" in errors


def test_a_plain_script_or_a_notebook_needs_no_guard_and_no_network(start):
    Path("study.py").write_text("""
import asyncio, sys
import gemflash

def refuse(event, arguments):
    if event == "socket.connect":
        print("tried to connect")
        raise SystemError

sys.addaudithook(refuse)
sweep = gemflash.Sweep({"requests": [3, 4]})
print(len(sweep.run("plain", progress=False).documents))

async def cell():  # A notebook's code runs in an event loop.
    print(len(sweep.run("notebook", progress=False).documents))

asyncio.run(cell())
""")
    assert start("study.py").communicate() == ("2\n2\n", "")


@pytest.fixture
def cluster(start, until, tmp_path):
    """A scheduler's address, and a way to add workers, who work elsewhere."""
    file, elsewhere = tmp_path / "scheduler.json", tmp_path / "elsewhere"
    elsewhere.mkdir()
    start(
        *("-m", "dask", "scheduler", *ON_LOOPBACK, "--port", 0),
        *("--scheduler-file", file),
        path=elsewhere,
        **QUIET,
    )
    until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]

    def add_worker(**options):
        return start(
            *("-m", "dask", "worker", address, *ON_LOOPBACK, "--no-nanny"),
            *("--nthreads", 1, "--local-directory", elsewhere),
            cwd=elsewhere,
            **QUIET | options,
        )

    return address, add_worker


def test_a_killed_workers_point_moves_to_the_other(
    cluster, start, until, gone
):
    address, add_worker = cluster
    workers = [add_worker(), add_worker()]
    shutil.copy(CONFIGS / "traces/web.csv", "mine.csv")
    sweep = start(
        *(*SWEEP, "--scheduler", address, "--seeds", 12),
        *("--trace", "mine.csv", "--loops", 20),
    )
    until(kept)
    points = until(workers[0].children)
    workers[0].kill()
    assert kept() < 12
    out, errors = sweep.communicate()
    assert sweep.returncode == 0, errors
    assert [
        (result["seed"], result["requests"]["completed"])
        for result in json.loads(out)
    ] == [(seed, 20_000) for seed in range(1, 13)]
    assert gone(points)


def test_ctrl_c_stops_a_workers_point_but_not_the_worker(
    cluster, start, busy_point, gone
):
    address, add_worker = cluster
    sweep = start(
        *SWEEP, "--scheduler", address, "--vary", f"requests={ENDLESS}"
    )
    assert (
        "no workers yet" in sweep.stderr.readline() + sweep.stderr.readline()
    )
    point = busy_point(worker := add_worker())
    sweep.send_signal(signal.SIGINT)
    assert (sweep.wait(), gone([point])) == (130, True)
    assert worker.status() != psutil.STATUS_ZOMBIE
    assert Sweep({}, Job(requests=3)).run("next", scheduler=address).documents


def test_a_worker_with_another_version_says_so(cluster, tmp_path):
    other = tmp_path / "other/src/python/gemflash"
    shutil.copytree(PACKAGE, other)
    (tmp_path / "other/src/gemflash").symlink_to(MODEL)
    version = other / "support/version.py"
    version.write_text(version.read_text().replace(__version__, "9.9"))
    address, add_worker = cluster
    add_worker(path=other.parent)
    study = Sweep({"requests": [3]})
    [failure] = study.run("out", scheduler=address).failures
    assert failure.error.startswith("tcp://127.0.0.1:")
    assert "gemflash is 9.9 (build" in failure.error

    shutil.rmtree(other / "studies")
    [failure] = study.run("out", scheduler=address).failures
    assert "has no gemflash, or too old a one" in failure.error
