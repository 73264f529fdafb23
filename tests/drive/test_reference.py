"""The reference drive against hand arithmetic."""

import json

import pytest

from gemflash import Drive, Job, Result

# At 333 MT/s: cycles of 25 ns, tWB 100, tCCS 500, tADL 412, and pre- and
# postambles of 25 + 15 out and 25 + 31.5 in.
PAGE_US = 8192 / 333
READ_US = (0.175 + 0.1) + 75 + (0.175 + 0.5 + 0.025) + PAGE_US + 0.015
WRITE_US = (0.15 + 0.412 + 0.025) + PAGE_US + (0.0315 + 0.025 + 0.1) + 750


def run(changes=None, **job):
    drive = Drive("reference", changes, verify=True)
    return drive.run(Job(**{"bs": "8k", "requests": 200} | job))


def test_a_read_takes_the_hand_computed_time():
    result = run(rw="randread", requests=1)
    assert result.latency_us.mean == pytest.approx(READ_US, abs=1e-6)
    assert result.breakdown_us.array == 75


def test_a_write_takes_the_hand_computed_time():
    result = run(rw="randwrite")
    assert result.latency_us.mean == pytest.approx(WRITE_US, abs=1e-6)
    assert result.waf == 1


@pytest.mark.parametrize("preset", ["reference", None])
def test_latency_follows_t_read_one_for_one(preset):
    job = Job(rw="randread", requests=1)
    fast, slow = (
        Drive(preset, {"nand.t_read": time}).run(job).latency_us.mean
        for time in ("75us", "475us")
    )
    assert slow - fast == pytest.approx(400)


def test_sequential_reads_nearly_fill_the_channels():
    result = run(rw="read", bs="128k", iodepth=32, requests=2000)
    assert 0.9 * 2664 <= result.mb_per_s <= 2664


@pytest.mark.parametrize("rw", ["read", "randread", "write", "randwrite"])
@pytest.mark.parametrize("preset", ["reference", None])
def test_no_ceiling_is_passed(preset, rw):
    drive = Drive(preset, {"buffer.size": 0})
    result = drive.run(Job(rw=rw, bs="128k", iodepth=256, requests=1500))
    ceilings = drive.describe()["ceilings_mb_per_s"]
    die = ceilings["die_read" if "read" in rw else "die_program"]
    least = min(die, ceilings["channel"], ceilings["link"] or die)
    assert least / 5 < result.mb_per_s <= least


def test_the_bus_is_never_idle_while_transfers_wait():
    result = run(
        {"geometry.channels": 1}, rw="read", iodepth=64, requests=4000
    )
    # Only the first tR, and the last few pages' sensing, leave it unused.
    assert result.stats.channels[0]["time"]["idle"] < 2 * 75e6


def test_the_channels_time_adds_up():
    result = run(rw="randrw", iodepth=32, requests=2000)
    for channel in result.stats.channels:
        time = channel["time"]
        parts = time["data"] + time["command"] + time["status"] + time["idle"]
        assert parts == result.stats.host.elapsed
        moved = channel["bytes_in"] + channel["bytes_out"]
        assert time["data"] == moved // 8192 * round(PAGE_US * 1e6)


def test_a_seed_repeats_a_run_and_another_does_not():
    job = Job(rw="randrw", iodepth=16, requests=2000)
    one, again, other = (Drive(seed=s).run(job) for s in (5, 5, 6))
    assert one.to_dict() == again.to_dict()
    assert one.seconds != other.seconds


def test_verify_mode_changes_no_result():
    job = Job(rw="randrw", bs="1536", iodepth=16, requests=2000)
    checked, plain = (
        Drive(verify=verify).run(job).to_dict()["stats"]
        for verify in (True, False)
    )
    # It takes no short cuts, and so more events.
    assert checked["host"].pop("events") > plain["host"].pop("events")
    assert checked == plain


def test_a_result_holds_enough_to_repeat_its_run():
    job = Job(rw="randrw", iodepth=4, requests=500)
    first = Drive(None, {"nand.t_read": ["40us", "60us", "80us"]}).run(job)
    saved = json.loads(first.to_json())
    again = Drive("reference", saved["drive"], seed=saved["seed"]).run(job)
    assert again.to_dict() == first.to_dict()


def test_the_json_document_has_its_promised_fields(command, tmp_path):
    status, out, _ = command("run", "--requests", 50, "--json")
    document = json.loads(out, parse_constant=pytest.fail)
    assert status == 0
    assert document["requests"].items() >= {
        *(("submitted", 50), ("completed", 50), ("reads", 50)),
        *(("writes", 0), ("unmapped_reads", 0), ("failed", 0)),
    }
    assert (document["schema"], document["waf"]) == (1, None)
    assert document["iops"] == pytest.approx(50 / document["seconds"])
    assert document["mb_per_s"] == pytest.approx(document["iops"] * 4096e-6)
    latency = document["latency_us"]
    for points in latency, latency["read"]:
        ordered = [points[name] for name in ("p50", "p99", "p999", "max")]
        assert ordered == sorted(ordered)
    assert document["energy_j"] > 0
    (tmp_path / "result.json").write_text(out)
    assert Result.load(tmp_path / "result.json").to_dict() == document


def test_percentiles_match_the_request_log(tmp_path):
    log = tmp_path / "log.csv"
    job = Job(rw="randrw", iodepth=64, requests=5000)
    latency = Drive("reference").run(job, log=log).latency_us
    rows = [line.split(",") for line in log.read_text().splitlines()[1:]]
    times = sorted((int(row[1]) - int(row[0])) / 1e6 for row in rows)
    assert latency.mean == pytest.approx(sum(times) / 5000)
    assert [latency.p50, latency.p99, latency.p999] == pytest.approx(
        [times[2499], times[4949], times[4994]], rel=1e-3
    )
    assert latency.max == times[-1]
