"""A whole drive is found again from a folder of measurements by arithmetic."""

import json
import math
from pathlib import Path

import pytest

from gemflash import Drive, InputError
from gemflash.studies.calibrate import calibrate
from gemflash.studies.calibrate.sustained.folder import read_folder

SPARE, UNHINDERED_IOPS, GIB = 0.25, 100_000, 16
# A row of three pages takes 3 x 56 us to sense and 164 us on the bus, beside
# the 1,440 us in which three dies of four program 48 units each.
SENSE, TRANSFER = 168 / 1440, 164 / 1440
# The sequential fill of an empty drive is spared this share.
ERASE = 0.03
STEADY = (
    "span_gib,pattern,zipf_theta,hot_space_share,hot_write_share,write_iops"
)


def rate_with(share):
    """By the closed form, with that share of the drive in use."""
    valid = 0.0
    for _ in range(2000):
        valid = math.exp(-(1 + SPARE) / share * (1 - valid))
    # Each slot of a victim is programmed anew. Its page of four is sensed if
    # any is valid, and the valid ones cross the bus.
    cost = 1 + ERASE + SENSE * (1 - (1 - valid) ** 4) + TRANSFER * valid
    return UNHINDERED_IOPS * (1 - valid) / cost


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("my-drive")
    path.mkdir()
    rows = [
        f"{GIB * s},uniform,,,,{rate_with(s)}" for s in (1, 0.9, 0.75, 0.6)
    ]
    (path / "write_steady.csv").write_text("\n".join([STEADY, *rows]))
    (path / "write_sequential.csv").write_text(
        f"block_kib,queue_depth,write_mb_s\n512,1,{UNHINDERED_IOPS * 4096e-6}"
    )
    return path


def test_the_command_finds_the_capacity_and_the_spare(folder, command):
    status, out, errors = command("calibrate", folder, "--json")
    assert (status, errors) == (0, "")
    found = json.loads(out)
    about = Drive(found["output"]).describe()
    assert found["output"] == "my-drive.toml"
    assert about["capacity_bytes"] == pytest.approx(GIB << 30, rel=1e-6)
    assert about["capacity_bytes"] >= GIB << 30
    assert about["effective_over_provisioning"] == pytest.approx(
        SPARE, rel=0.15
    )
    steady = found["errors"]["by_kind"]["steady"]
    assert steady["held_out"]["points"] == 1
    assert steady["all"]["iops"]["worst"] < 0.06


@pytest.mark.slow
def test_a_fit_that_is_poor_says_so(folder):
    rows = [f"{GIB},zipf,0.{n},,,{3000 * 3**n}" for n in (1, 2, 3, 4)]
    (folder / "write_steady.csv").write_text("\n".join([STEADY, *rows]))
    warnings = calibrate(folder, hold_out=0, requests=500).warnings
    assert any("requests changes nothing" in one for one in warnings)
    assert any("the fit is poor" in one for one in warnings)


def summary(folder):
    found = read_folder(folder)
    return found.capacity, [(one.name, one.measured) for one in found.loads]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: f"# a note\n\n{text.upper()}\n,,,,,\n".encode(),
        lambda text: f"sep=,\nOur drive; steady, hot\n{text}".encode(),
    ],
    ids=["windows", "unicode-text", "decimal-commas", "notes", "titles"],
)
def test_a_file_as_people_save_it_reads_alike(folder, saved):
    clean, file = summary(folder), folder / "write_steady.csv"
    file.write_bytes(saved(file.read_text()))
    assert summary(folder) == clean


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("16,hotspot,,,,9000", "csv:2: pattern: 'hotspot' is unknown"),
        ("16,zipf,,,,9000", "csv:2: zipf_theta: the cell is empty"),
        ("16,two_zone,,20,80,9000", "csv:2: hot_space_share: 20 cannot be"),
        ("16,uniform,,,,fast", "csv:2: write_iops: cannot read 'fast'"),
        ("16,uniform,,,,nan", "csv:2: write_iops: the cell is empty"),
        ("-16,uniform,,,,9000", "csv:2: span_gib: -16 cannot be right"),
        ('16,zipf,"0,2",,,9.000', "csv:2: the point of 9.000 may mark"),
        ("16,uniform,9000", "csv:2: it has 3 cells, but the header has 6"),
        ("", "it has no row below a header"),
    ],
)
def test_a_bad_row_is_refused_by_its_place(folder, row, message):
    (folder / "write_steady.csv").write_text(f"{STEADY}\n{row}\n")
    with pytest.raises(InputError, match=message):
        calibrate(folder)


def test_percentiles_that_fall_are_refused(folder):
    (folder / "write_steady.csv").write_text(
        f"{STEADY},write_p50_us,write_p99_us\n16,uniform,,,,9000,545,7.556"
    )
    with pytest.raises(InputError, match="csv:2: a percentile is below"):
        calibrate(folder)


def test_what_a_folder_cannot_go_with_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match=r"it has no write_steady\.csv"):
        calibrate(tmp_path)
    with pytest.raises(InputError, match="a folder is fitted by itself"):
        calibrate([folder, folder / "write_steady.csv"])
    with pytest.raises(InputError, match="follows from the folder's capacity"):
        calibrate(folder, settings={"geometry.blocks": 99})


@pytest.mark.slow
def test_a_program_time_that_is_given_leaves_the_spare_to_fit(folder):
    fit = calibrate(folder, settings={"nand.t_prog": "1ms"}, hold_out=0)
    assert "nand.t_prog" not in fit.fitted
    assert "ftl.over_provisioning" in fit.fitted


@pytest.mark.slow
def test_the_last_trim_keeps_within_the_bounds(folder):
    fit = calibrate(folder, fit={"nand.t_prog": "7ms..7.1ms"}, hold_out=0)
    assert 7000 <= float(fit.fitted["nand.t_prog"]["value"][:-2]) <= 7100
