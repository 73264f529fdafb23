"""A report from the files that gem5 itself leaves."""

import json

import pytest
from small_drives import small

from gemflash import Job
from gemflash.report import Report
from gemflash.report.gem5_folder import read_folder

SETTINGS = dict(small({"geometry.channels": 2, "geometry.ways": 2}).settings)
JOB = {"rw": "randrw", "bs": "4k", "iodepth": 8, "requests": 3000}
START = f"""
root.ssd = make_drive(settings={SETTINGS}, seed=3)
root.job = FlashJob(**{JOB})
root.job.drive_port = root.ssd.host_port
m5.instantiate()
"""
END = """
m5.simulate()
root.ssd.finish()
print(json.dumps(result_of(root.ssd).to_dict()))
"""


def test_the_folder_and_the_series_agree_with_the_result(in_gem5, tmp_path):
    inside = json.loads(in_gem5(START + END).stdout.splitlines()[-1])
    alone = small({"geometry.channels": 2, "geometry.ways": 2}, seed=3)
    assert inside["series"] == alone.run(Job(**JOB)).series

    [run] = read_folder(tmp_path, None)
    for field in "drive", "seed", "requests", "waf":
        assert run.document[field] == inside[field]
    # stats.txt has no history, so it cannot tell the phases apart.
    ours, theirs = run.document["bottleneck"], inside["bottleneck"]
    assert ours["part"] == theirs["part"]
    assert theirs["sentence"].endswith(ours["sentence"][1:])
    for field in "tail_breakdown_us", "energy_by_stage_j", "utilisation":
        assert run.document[field] == pytest.approx(inside[field], rel=1e-4)
    assert ours["sentence"] in Report(tmp_path).html
    assert "series" not in (tmp_path / "stats.txt").read_text()
    (tmp_path / "config.ini").unlink()
    assert read_folder(tmp_path, None) == [run]


def test_a_reset_starts_the_series_again(in_gem5):
    reset = "m5.simulate(10**11)\nm5.stats.reset()\n"
    result = json.loads(in_gem5(START + reset + END).stdout.splitlines()[-1])
    series, requests = result["series"], result["requests"]
    assert (
        sum(series["latency_histogram"]["requests"]) == requests["completed"]
    )
    assert 0 < requests["completed"] < 3000
    assert sum(series["history"]["bytes_written"]) == requests["bytes_written"]
    assert series["history"]["end_s"][-1] == result["seconds"]
