"""The presets of real drives, against stonet-research's measurements."""

import csv
import re
import shlex
from pathlib import Path
from statistics import median

import pytest

from gemflash import Drive, Job
from gemflash.settings.config import presets

HARDWARE = Path(__file__).resolve().parents[3] / "shared" / "hardware"
FILES = {"wd-zn540": "wd_zn540.csv", "samsung-980pro": "samsung_980pro.csv"}

pytestmark = [
    pytest.mark.skipif(
        not HARDWARE.is_dir(), reason="../shared/hardware is absent"
    ),
    pytest.mark.parametrize("preset", FILES),
]


def check(drive, measurements):
    iops, p99 = [], []
    for row in csv.DictReader(measurements.read_text().splitlines()):
        size = int(row["block_size_bytes"])
        job = Job(
            rw=row["workload"],
            bs=size,
            iodepth=row["queue_depth"],
            requests=min(30_000, 2**29 // size),
        )
        result = drive.run(job)
        iops.append(abs(result.iops / float(row["iops"]) - 1))
        p99.append(abs(result.latency_us.p99 / float(row["p99_us"]) - 1))
    assert median(iops) < 0.05
    assert max(iops) < 0.15
    assert median(p99) < 0.15


def test_a_preset_matches_its_drive(preset):
    # Not the seed that it was fitted with.
    check(Drive(preset, seed=7), HARDWARE / FILES[preset])


@pytest.mark.slow
def test_a_presets_own_command_fits_it_again(
    preset, command, tmp_path, monkeypatch
):
    text = presets()[preset].read_text().replace("\\\n#", "")
    words = shlex.split(re.search(r"#   gemflash (calibrate .*)", text)[1])
    words[1] = HARDWARE / words[1]
    monkeypatch.chdir(presets()[preset].parents[2])
    assert command(*words, "--output", tmp_path / "again.toml")[0] == 0
    check(Drive(tmp_path / "again.toml"), words[1])
