"""From `gemflash new` to a changed result, for every kind."""

import json
import re
import subprocess
import sys

import pytest
from extensions import DRIVE, EXERCISING, JOBS, WATCHERS, options
from small_drives import KIB, small, writes

from gemflash import Job
from gemflash.extension.kinds import KINDS
from gemflash.support.native import core
from gemflash.support.paths import MODEL


def test_the_kinds_are_the_models():
    assert KINDS.keys() == core.policies().keys() == EXERCISING.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_one_conforms_and_acts_as_the_one_that_it_copies(
    kind, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs.fio").write_text(JOBS)
    assert command("new", kind, "my-idea")[0] == 0
    status, output, errors = command("check", "my-idea", "--json")
    assert (status, errors) == (0, ""), output
    assert len(json.loads(output)["passed"]) >= 14

    def run(*more):
        words = options(DRIVE | EXERCISING[kind])
        status, output, errors = command(
            *("run", "--drive=reference", "--job=jobs.fio", "--json"),
            *(*words, *more),
        )
        assert status == 0, errors
        return json.loads(output)

    key, source = KINDS[kind].keys[0], MODEL / KINDS[kind].example
    [shipped] = re.findall(r'::add<\w+>\("(.*)"', source.read_text())
    mine = run("--extension=my-idea", f"--set={key}=my-idea")
    assert mine["stats"] == run(f"--set={key}={shipped}")["stats"]
    assert mine["latency_us"] != run()["latency_us"]
    assert [one["name"] for one in mine["extensions"]] == ["my-idea"]


def test_a_new_ones_own_test_passes(command, tmp_path):
    assert command("new", "victim", tmp_path / "aged", "--python")[0] == 0
    output = subprocess.check_output(
        [sys.executable, "-m", "pytest", "-q", "test_aged.py"],
        cwd=tmp_path / "aged",
        text=True,
    )
    assert "16 passed" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("victim", "greedy"), "the one that ships has that name"),
        (("victim", 'a"b'), "use letters, digits"),
        (("retry", "mine", "--python"), "must be in C++"),
        (("victim", "."), "use letters, digits"),
    ],
)
def test_new_refuses(words, message, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, errors = command("new", *words)
    assert (status, message in errors) == (2, True)
    assert not [*tmp_path.iterdir()]


def test_new_replaces_nothing(command, tmp_path):
    (tmp_path / "mine").mkdir()
    assert "File exists" in command("new", "ftl", tmp_path / "mine")[2]


BY_ISSUER = {"ftl.separation": "by-issuer"}


def test_separation_sees_the_hint_and_the_age():
    """The fill's groups were closed before any of the host's 48 writes."""
    with small(BY_ISSUER, extensions=WATCHERS).open() as drive:
        drive.submit("trim", 0, 12 * KIB)
        for unit in range(48):
            drive.wait()
            drive.submit("write", unit * 4 * KIB, 4 * KIB, hint=unit % 2)
    seen = drive.result.stats.ftl.separation
    assert seen == {"hinted": 24, "unmapped": 3, "oldest": 47}


@pytest.mark.parametrize("start", ["fill", "workload"])
def test_a_stream_for_each_tenant_keeps_writes_in_order_unamplified(start):
    halves = [{"size": "50%"}, {"offset": "50%", "size": "50%"}]
    jobs = [
        Job(rw="write", bs="4k", iodepth=depth, requests=2000 * depth, **half)
        for depth, half in zip((1, 3), halves, strict=True)
    ]
    together, apart = (
        small(changes, extensions=WATCHERS, precondition=start)
        .run(jobs)
        .jobs[0]["waf"]
        for changes in ({}, BY_ISSUER)
    )
    assert apart < 1.03 < 1.3 < together


def test_pacing_sees_the_queue_and_may_collect_while_the_host_is_idle():
    def run(pause):
        drive = small({"ftl.pacing": "while-idle"}, extensions=WATCHERS)
        burst = writes(30, iodepth=8, stonewall=1, startdelay=pause)
        return drive.run([writes(1000, iodepth=8), burst])

    rested, pressed = run("2s"), run("0")
    assert rested.stats.ftl.pacing.deepest == 8
    # Two groups of 16 were freed ahead, so 8 writes wait only for each other.
    assert rested.jobs[1]["latency_us"]["max"] < 8 * 800
    assert pressed.jobs[1]["latency_us"]["max"] > 16 * 800
