"""The presets of parts, and NANDFlashSim's on real traces."""

from pathlib import Path

import pytest

from gemflash import Drive, Job
from gemflash.nand.checker import check
from gemflash.papers import _nandflashsim_runs as runs
from gemflash.settings.config import presets, resolve


@pytest.mark.parametrize("preset", presets())
def test_a_preset_is_a_whole_drive_that_keeps_the_rules(preset, tmp_path):
    job = Job(rw="randrw", bs="64k", iodepth=8, requests=60)
    mapping = resolve(preset)["ftl.mapping"]
    if mapping == "zoned":
        job = job.replace(zonemode="zbd")
    result = Drive(preset, verify=mapping != "waf").run(
        job, bus_trace=tmp_path / "bus.csv"
    )
    assert result.requests.reads + result.requests.writes == 60
    assert list(check(tmp_path / "bus.csv", preset)) == []


def test_the_qlc_die_programs_at_its_published_rate():
    ceilings = Drive("qlc-nvme").describe()["ceilings_mb_per_s"]
    assert ceilings["die_program"] / 16 == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize("name", ["msr_hm_0_sample.csv", "msr_rsrch_1.csv"])
def test_many_dies_beat_many_planes_on_real_traces(name):
    trace = Path(__file__).parents[3] / "shared/traces" / name
    if not trace.exists():
        pytest.skip("the real traces are not beside this checkout")
    rows = [line.split(",") for line in trace.read_text().splitlines()[:1000]]
    requests = [(row[3].lower(), int(row[4]), int(row[5])) for row in rows]
    dies = runs.replay(runs.package(planes=1, dies=8), requests)
    assert dies > runs.replay(runs.package(planes=8, dies=1), requests)
