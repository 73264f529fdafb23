"""The firmware that ships, on any drive and against the closed form."""

import json
import re
import subprocess
import sys
from random import Random
from types import SimpleNamespace

import pytest
from closed_forms import greedy
from firmwares import WORDS, edited, tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import mixed_jobs, random_firmware_drive, small, writes

from gemflash import Drive, InputError, Job, Result, Sweep
from gemflash.studies import conformance
from gemflash.support.paths import PACKAGE


def check_random_drive(seed, requests, *, failures=False):
    rng = Random(seed)
    drive = random_firmware_drive(rng, failures=failures)
    assert drive.verify
    result = drive.run(mixed_jobs(rng, requests), requests=requests)
    assert result.requests.completed == requests
    assert sum(result.breakdown_us.values()) == pytest.approx(
        result.latency_us.mean
    )
    stats = result.stats
    assert failures or not stats.ftl.read_only
    assert (
        stats.ecc.uncorrectable_reads
        or stats.ftl.read_only
        or stats.ftl.dead_die_operations
        or not result.requests.failed
    )
    assert stats.ftl.valid_units * drive.facts["unit_bytes"] <= drive.capacity


@settings(max_examples=200)
@given(seed=st.integers(0, 2**32), failures=st.booleans())
def test_any_drive_serves_every_request(seed, failures):
    check_random_drive(seed, 2000, failures=failures)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(600))
def test_many_more_drives(seed):
    requests = 5000 if seed % 20 else 100_000
    check_random_drive(seed, requests, failures=seed % 3 == 1)


@pytest.mark.parametrize("case", conformance.CASES)
def test_each_case_of_the_check_passes_and_does_what_it_says(case):
    stats = conformance.run_case("greedy", case).stats
    assert stats.ftl.collections > 0
    assert stats.ftl.trimmed_units > 0
    assert stats.buffer.read_modify_units > 0
    shown = {
        "failing programs and erases": stats.ftl.grown_bad_blocks,
        "wearing out": stats.ftl.read_only,
        "uncorrectable reads": stats.ftl.lost_units,
    }
    assert shown.get(case, True)


@pytest.mark.parametrize("spare", [0.07, 0.15, 0.28, 0.5])
@pytest.mark.parametrize(
    "changes",
    [
        {"geometry.blocks": 512},
        {"geometry.blocks": 128, "geometry.channels": 2, "firmware.cores": 2}
        | {"geometry.planes": 2, "buffer.size": "256KiB"},
    ],
    ids=["one die", "buffered rows on two cores"],
)
def test_uniform_writes_follow_the_closed_form(spare, changes):
    changes = changes | {"geometry.pages": 64, "ftl.steady_passes": 15}
    changes["ftl.over_provisioning"] = spare
    drive = small(changes, precondition="steady", firmware="greedy")
    about = drive.describe()
    ratio = 1 + about["effective_over_provisioning"]
    result = drive.run(writes(30_000, iodepth=8, norandommap=True))
    assert result.waf == pytest.approx(
        greedy(ratio, about["units_per_group"]), rel=0.05
    )


def test_writes_in_order_amplify_by_one():
    result = tiny().run(Job(rw="write", bs="16k", iodepth=4, loops=3))
    assert result.waf == pytest.approx(1, abs=0.01)
    assert result.stats.ftl.collections > 100


def test_a_read_takes_the_flashs_time_and_the_firmwares():
    job = Job(rw="randread", bs="4k", rate_iops=1000, requests=100)
    bare = tiny(None).run(job).latency_us.mean
    result = tiny(changes={"firmware.clock": "100MHz"}).run(job)
    assert result.latency_us.mean - result.breakdown_us.firmware == (
        pytest.approx(bare)
    )
    # The core also runs a little after each completion.
    cycles = result.stats.firmware.cycles / 100
    assert 0.6 < result.breakdown_us.firmware / (cycles / 100) < 1


def test_a_second_core_raises_the_ceiling_and_a_third_is_idle():
    def run(cores):
        changes = {"firmware.clock": "5MHz", "firmware.cores": cores}
        return tiny(changes=changes).run(
            Job(rw="randread", iodepth=32, requests=2000)
        )

    one, two, three = map(run, (1, 2, 3))
    assert one.bottleneck.part == two.bottleneck.part == "firmware"
    assert three.iops == two.iops > 1.3 * one.iops
    assert three.warnings == ["the firmware uses only 2 of the 3 cores"]


@pytest.mark.parametrize(
    ("keys", "programs"), [({}, 0), ({"sync": 1}, 3), ({"fsync": 1}, 1)]
)
def test_a_write_waits_for_flash_only_if_asked(keys, programs):
    result = tiny(precondition="empty").run(writes(3, iodepth=1, **keys))
    assert result.seconds // 750e-6 == programs


def test_the_threshold_frees_groups_while_the_host_is_slow():
    def free(threshold):
        changes = {"ftl.gc_threshold": threshold}
        changes["ftl.over_provisioning"] = 1
        drive = tiny(changes=changes, precondition="steady")
        return drive.run(writes(2000, rate_iops=100)).stats.ftl.free_groups

    # Each of two banks has 16 spare groups, and keeps 1 in any case.
    assert free(0.5) - free(0) == pytest.approx(2 * 15 * 0.5, abs=2)


def test_a_warm_ups_buffered_writes_are_not_counted():
    drive = tiny(changes={"buffer.size": "1MiB"}, precondition="empty")
    job = Job(rw="write", bs="4k", iodepth=8, requests=1400)
    assert drive.run(job, warmup=800).waf == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_an_image_gives_what_its_start_does(tmp_path, seed):
    jobs = mixed_jobs(Random(seed), 500)
    changes = {"dram.type": "ddr4", "firmware.cores": 1 + seed % 2}
    aged = tiny(changes=changes, precondition="steady")
    aged.save_image(tmp_path / "image")
    loaded = tiny(changes=changes, image=tmp_path / "image")
    assert loaded.run(jobs).stats == aged.run(jobs).stats


def test_an_image_is_for_its_own_firmware_only(tmp_path):
    image, other = tmp_path / "image", tmp_path / "other"
    tiny().save_image(image)
    edited(other, "map.c", "TRIM_STEP 256", "TRIM_STEP 128")
    for firmware in (other, None):
        with pytest.raises(InputError, match=r"image has firmware \w+ for"):
            tiny(firmware, image=image).run(Job(requests=1))
    with pytest.raises(InputError, match=r"1 for firmware\.cores"):
        tiny(changes={"firmware.cores": 2}, image=image).run(Job(requests=1))


def test_a_slow_start_is_cached_for_every_timing(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))

    def image(changes):
        drive = Drive(None, changes, shrink=128, firmware="greedy")
        return drive.starting_image()

    first = image({})
    assert first == image({"nand.t_read": "9us", "core.load_cycles": 9})
    assert first != image({"buffer.size": "8MiB"})


def test_the_result_names_the_firmware_and_its_costs(tmp_path, command):
    words = ("run", *WORDS, "--firmware=greedy", "--requests=500", "--profile")
    result = json.loads(command(*words, "--json")[1])
    [named] = result["extensions"]
    assert (named["name"], len(named["hash"])) == ("greedy", 16)
    rows = {row["function"]: row for row in result["profile"]}
    assert rows["issue_read"]["calls"] == 500
    for field in "cycles", "instructions":
        total = sum(row[field] for row in rows.values())
        assert total == result["stats"]["firmware"][field]
    assert re.search(r"\d%  +[\d,]+ +500 +0  issue_read", command(*words)[1])
    Result(result).report(tmp_path / "page.html")
    assert "<td>issue_read</td>" in (tmp_path / "page.html").read_text()


def test_a_setting_that_firmware_replaces_warns():
    result = tiny(changes={"ftl.gc": "fifo"}).run(Job(requests=1))
    assert "ftl.gc changes nothing, as real firmware runs" in result.warnings


def test_a_sweep_varies_the_firmware_and_sees_its_edits(tmp_path):
    mine = edited(
        tmp_path / "mine", "space.c", "t)(reserve * shape", "t)(3 * shape"
    )

    def sweep():
        return Sweep(
            {"firmware": ["none", "greedy", str(mine)]},
            writes(2000),
            settings=tiny().settings,
        )

    results = list(map(Result, sweep().run(tmp_path / "out").documents))
    names = [[each["name"] for each in one.extensions] for one in results]
    assert names == [[], ["greedy"], ["mine"]]
    assert results[2].waf > results[1].waf == tiny().run(writes(2000)).waf
    keys = [point.key for point in sweep().points]
    (mine / "more.c").write_text("int more;\n")
    same = [a == b.key for a, b in zip(keys, sweep().points, strict=True)]
    assert same == [True, True, False]


def test_a_new_firmware_passes_its_own_test(tmp_path, command):
    assert command("new", "firmware", tmp_path / "my ftl")[0] == 0
    assert command("new", "firmware", tmp_path / "my ftl")[0] == 2
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "cores"],
        cwd=tmp_path / "my ftl",
        env={"PYTHONPATH": str(PACKAGE.parent), "PATH": "/usr/bin"},
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout


def test_write_through_needs_no_read_cache():
    drive = tiny(changes={"buffer.policy": "write-through"})
    assert drive.run(writes(9)).requests.writes == 9


def test_ctrl_c_is_no_pass_of_a_case(monkeypatch):
    cut_short = SimpleNamespace(
        partial=True, requests=SimpleNamespace(failed=0)
    )
    monkeypatch.setattr(Drive, "run", lambda *_, **__: cut_short)
    with pytest.raises(KeyboardInterrupt):
        conformance.run_case("greedy", "a full drive")
