"""The SimObjects, driven by a FlashJob with no CPU."""

import configparser
import csv
import json
import random
import re

import pytest
import released_names

from gemflash.settings.config import nested, resolve
from gemflash.support.paths import CONFIGS

SMALL = {
    "geometry.channels": 2,
    "geometry.ways": 2,
    "geometry.dies": 2,
    "geometry.blocks": 32,
    "geometry.pages": 16,
    "ftl.over_provisioning": 0.4,
}
RUN = """
root.job.drive_port = root.ssd.host_port
m5.instantiate()
m5.simulate()
"""


def rows(file):
    with file.open() as opened:
        return list(csv.DictReader(opened))


def script(settings, job, more=""):
    return (
        f"root.ssd = make_drive('reference', {settings}, "
        "seed=7, verify=True)\n"
        f"root.job = FlashJob(request_log='gem5.csv', **{job})\n{more}{RUN}"
        "root.ssd.finish()\n"
        "print(json.dumps(result_of(root.ssd).to_dict()))\n"
    )


def timed(requests):
    names = ["timed_ticks", "timed_ops", "timed_offsets", "timed_bytes"]
    return dict(
        zip(names, map(list, zip(*requests, strict=True)), strict=True)
    )


def standalone(gemflash, folder, settings, *workload):
    done = gemflash(
        *("run", "--drive", "reference", "--seed", 7, "--verify", "--json"),
        *(f"--set={key}={value}" for key, value in settings.items()),
        *("--log", folder / "alone.csv", *workload),
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"channel.status": "ics", "buffer.size": "1MiB"},
        {
            "channel.status": "wocs",
            "host.link": "pcie3x4",
            "ftl.gc": "d-choice",
        },
        {
            "ftl.stripe_dies": 4,
            "ftl.parity": 1,
            "ftl.pacing": "credit",
            "ftl.credit.period": "1ms",
            "ftl.over_provisioning": 0.15,
            "geometry.blocks": 64,
            "failure.dies": "3",
            "firmware.trim_latency": "30us",
        },
    ],
)
def test_timed_input_completes_alike(in_gem5, gemflash, tmp_path, changes):
    draw, time, requests = random.Random(1), 0, []
    for _ in range(3000):
        op = draw.choices(["read", "write", "trim", "flush"], [40, 55, 3, 2])[
            0
        ]
        place = (draw.randrange(8192) * 4096, draw.choice([512, 8192, 65536]))
        requests.append((time, op, *((0, 0) if op == "flush" else place)))
        # Many share an instant, where the order of events matters most.
        time += draw.choice([0, 0, 1, 25, 4000]) * 10**6
    trace = tmp_path / "input.csv"
    trace.write_text(
        "submit_ps,complete_ps,op,offset,bytes,fua,outcome,log_version\n"
        + "".join(
            f"{t},{t},{op},{at},{n},0,ok,1\n" for t, op, at, n in requests
        )
    )
    alone = standalone(gemflash, tmp_path, SMALL | changes, "--trace", trace)
    done = in_gem5(script(SMALL | changes, timed(requests)))
    inside = json.loads(done.stdout.splitlines()[-1])
    assert len(rows(tmp_path / "gem5.csv")) == 3000
    assert rows(tmp_path / "gem5.csv") == rows(tmp_path / "alone.csv")
    assert inside["waf"] > 1
    for field in ("drive", "requests", "latency_us", "waf", "energy_j"):
        assert inside[field] == alone[field]


def test_job_completes_alike(in_gem5, gemflash, tmp_path):
    job = {"rw": "randrw", "bs": "8k", "iodepth": 16, "requests": 5000}
    standalone(
        gemflash, tmp_path, SMALL, *(f"--{k}={v}" for k, v in job.items())
    )
    in_gem5(script(SMALL, job))
    assert len(rows(tmp_path / "gem5.csv")) == 5000
    assert rows(tmp_path / "gem5.csv") == rows(tmp_path / "alone.csv")


def test_one_slow_die(in_gem5, tmp_path):
    job = {"rw": "read", "bs": "8k", "requests": 160}
    in_gem5(script(SMALL, job, "root.ssd.channel[1].die[2].t_read = '475us'"))
    times = sorted(
        int(row["complete_ps"]) - int(row["submit_ps"])
        for row in rows(tmp_path / "gem5.csv")
    )
    # 75 us, then 8 KiB at 333 MB/s; one die of eight takes 400 us more.
    assert times[0] == pytest.approx(99.6e6, rel=0.01)
    assert times == [times[0]] * 140 + [times[0] + 400 * 10**6] * 20


def test_config_statistics_and_debug_flags(in_gem5, tmp_path, read_stats):
    job = {"rw": "read", "bs": "8k", "requests": 160}
    done = in_gem5(script(SMALL, job), "--debug-flags=FlashAll,-FlashChannel")
    config = configparser.ConfigParser(interpolation=None)
    config.read(tmp_path / "config.ini")
    die, channel = config["ssd.channel1.die3"], config["ssd.channel1"]
    assert (die["type"], die["t_read"], die["blocks"]) == (
        "FlashDie",
        "75us",
        "32",
    )
    assert die["channel_port"] == "ssd.channel1.die_ports[3]"
    assert channel["controller_port"] == "ssd.channel_ports[1]"
    stats = read_stats(tmp_path)
    assert stats["ssd.host.completed"] == "160"
    assert stats["ssd.channel1.die3.reads"] == "20"
    speakers = set(re.findall(r"^ *\d+: ([\w.]+): ", done.stdout, re.M))
    assert {"ssd", "ssd.channel1.die3"} <= speakers
    assert "ssd.channel1" not in speakers


def test_every_setting_is_a_parameter(in_gem5):
    done = in_gem5(
        "root.ssd = make_drive()\nroot.job = FlashJob(requests=1)"
        + RUN
        + "print(json.dumps(result_of(root.ssd).to_dict()['drive']))"
    )
    assert json.loads(done.stdout.splitlines()[-1]) == nested(resolve())


def test_reset_and_drain_leave_the_run_alone(in_gem5, tmp_path, read_stats):
    job = {"rw": "read", "bs": "8k", "requests": 100}
    in_gem5(script(SMALL, job))
    undisturbed = rows(tmp_path / "gem5.csv")
    pause = "m5.simulate(4050 * 10**6); m5.drain(); m5.stats.reset()\n"
    in_gem5(
        script(SMALL, job).replace("m5.simulate()", pause + "m5.simulate()")
    )
    assert rows(tmp_path / "gem5.csv") == undisturbed
    # Reads take about 100 us, so the drain waited for the 41st.
    assert read_stats(tmp_path)["ssd.host.completed"] == "59"


def test_the_ftl_has_a_debug_flag(in_gem5):
    job = {"rw": "randwrite", "bs": "8k", "requests": 5000}
    said = in_gem5(script(SMALL, job), "--debug-flags=FlashFtl").stdout
    lines = re.findall(r"^ *\d+: [\w.]+: (.*)", said, re.M)
    assert lines and all(" collects group " in line for line in lines)


def test_an_idle_drive_has_no_events(in_gem5):
    done = in_gem5(
        f"""
        settings = {SMALL} | {{"buffer.size": "1MiB", "host.link": "pcie3x4"}}
        root.ssd = make_drive("reference", settings, precondition="steady")
        root.job = FlashJob(rw="randrw", bs="4k", iodepth=8, requests=500)
        root.job.drive_port = root.ssd.host_port
        m5.instantiate()
        m5.debug.flags["Event"].enable()
        m5.simulate()
        # A second for the buffer's timeout, and the collection that follows.
        m5.simulate(10**12)
        print("an idle hour")
        m5.simulate(3600 * 10**12)
        """
    )
    busy, idle = done.stdout.split("an idle hour")
    assert "ssd.timeline" in busy
    assert "executed" in idle and "ssd" not in idle


@pytest.mark.parametrize(
    "mistake, words",
    [
        (
            "root.ssd.channel[0].die[1].t_read = '5'",
            "die1: bad input: nand.t_read",
        ),
        ("root.ssd.channel[0].die[1].blocks = 64", "geometry.blocks"),
        ("root.ssd.channel[1].ways = 3", "3 ways of 2 dies, but 4 die_ports"),
        ("root.ssd.channels = 3", "3 channels, but 2 channel_ports"),
        ("root.ssd.precondition = 'full'", "empty, fill"),
        ("root.ssd.policy_options = ['ftl.typo=1']", "ftl.typo"),
        ("root.spare = FlashDie()", "spare.channel_port is not connected"),
        ("root.job.bs = '100'", "job: bad input: bs"),
        ("root.job.timed_ticks = [0]", "one length"),
        (
            f"root.job = FlashJob(**{timed([(0, 'read', 2**40, 512)])})",
            "timed request 0: keep it within",
        ),
    ],
)
def test_mistakes_are_named(in_gem5, mistake, words):
    done = in_gem5(script(SMALL, {"requests": 1}, mistake), check=False)
    assert done.returncode == 1
    assert words in done.stderr


def test_example_wired_by_hand(needs_gem5, gemflash, tmp_path, read_stats):
    done = gemflash("gem5", "-d", tmp_path, CONFIGS / "gem5/wire_by_hand.py")
    assert done.returncode == 0, done.stderr
    stats = read_stats(tmp_path)
    assert stats["ssd.host.completed"] == "2000"
    spread = float(stats["ssd.host.latency.max"]) - float(
        stats["ssd.host.latency.p50"]
    )
    assert spread == pytest.approx(400e6, rel=0.001)


def test_the_released_import_paths_work(needs_gem5, gemflash, tmp_path):
    done = gemflash("gem5", "-q", "-d", tmp_path, released_names.__file__)
    assert f"{len(released_names.IN_GEM5)} modules" in done.stdout, done.stderr


def test_a_job_ages_a_shrunken_drive_as_it_does_standalone(
    in_gem5, gemflash, tmp_path
):
    settings = SMALL | {
        "geometry.blocks": 256,
        "ftl.stripe_dies": 0,
        "ftl.pacing": "credit",
    }
    job = {
        "rw": "randwrite",
        "size": "80%",
        "iodepth": 8,
        "requests": 900,
        "scatter": True,
    }
    text = script(settings, job).replace(
        "seed=7", "shrink=4, precondition='workload', seed=7"
    )
    ours = json.loads(in_gem5(text).stdout.splitlines()[-1])
    alone = standalone(
        *(
            gemflash,
            tmp_path,
            settings,
            "--shrink=4",
            "--precondition=workload",
        ),
        *(f"--{key}={value}" for key, value in job.items()),
    )
    assert ours["waf"] == alone["waf"] > 1.2
    assert rows(tmp_path / "gem5.csv") == rows(tmp_path / "alone.csv")
