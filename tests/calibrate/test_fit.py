"""Known settings are found again from measurements made by arithmetic."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemflash import Drive, InputError, Job
from gemflash.studies.calibrate import Point, calibrate
from gemflash.studies.calibrate.knobs import amount, usual_choice
from gemflash.studies.calibrate.measurements import held_out

BASE = """extends = "reference"
[geometry]
channels = 1
ways = 1
dies = 1
planes = 1
page_size = "16KiB"
[ftl]
mapping_unit = "4KiB"
"""
T_READ, T_PROG, MB_PER_S, PIPELINE = 42, 1100, 600, 9
# Command and address cycles, and the waits between them.
PROTOCOL = 1.1
KEYS = ["nand.t_read", "channel.rate", "firmware.read_latency"]
QUICK = ("--drive", "base.toml", "--requests", 200)


def die_time(size):
    return T_READ + PROTOCOL + size / MB_PER_S


def measurements():
    """Alone, a read pays for all; in a queue, only the die sets the pace."""
    rows = [("write", 16384, 1, T_PROG + PROTOCOL + 16384 / MB_PER_S)]
    for size in (4096, 8192, 16384):
        rows.append(("randread", size, 1, die_time(size) + PIPELINE))
        rows.append(("randread", size, 8, die_time(size)))
    return "workload,block_size_bytes,queue_depth,iops,p99_us\n" + "".join(
        f"{rw},{size},{depth},{1e6 / gap},{depth * gap}\n"
        for rw, size, depth, gap in rows
    )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.toml").write_text(BASE)
    Path("disk.csv").write_text(measurements())


def fitted(fit, measured="disk.csv", settings=None, **options):
    options = {"requests": 200, "hold_out": 0} | options
    return calibrate(measured, "base.toml", settings, fit=fit, **options)


def test_the_command_finds_the_settings_and_writes_a_drive(command):
    status, out, err = command(
        *("calibrate", "disk.csv", *QUICK, "--json"),
        *("--hold-out", "randread:8192:1", "--hold-out", "randread:8k:8"),
    )
    assert status == 0
    document = json.loads(out)
    assert [p["name"] for p in document["points"] if p["held_out"]] == [
        "randread:8k:1",
        "randread:8k:8",
    ]
    assert document["errors"]["held_out"]["iops"]["worst"] < 0.01
    drive = Drive(document["output"])
    for key, known in {
        "nand.t_read": T_READ * 1e6,
        "channel.rate": MB_PER_S * 1e6,
        "firmware.read_latency": PIPELINE * 1e6,
    }.items():
        assert amount(key, drive.settings[key]) == pytest.approx(known, 0.03)
    # One write cannot tell the program's time from the pipeline's.
    assert sum(
        amount(key, drive.settings[key])
        for key in ("nand.t_prog", "firmware.write_latency")
    ) == pytest.approx(T_PROG * 1e6, rel=0.01)
    result = drive.run(Job(bs="8k", requests=100))
    assert result.latency_us.mean == pytest.approx(
        die_time(8192) + PIPELINE, rel=0.01
    )
    assert err == ""


def test_a_point_that_is_held_out_does_not_move_the_fit():
    wild = Point(Job(bs="8k", iodepth=2), iops=5)
    plain = fitted(KEYS)
    beside = fitted(KEYS, ["disk.csv", wild], hold_out="randread:8k:2")
    assert beside.fitted == plain.fitted
    assert beside.errors["held_out"]["iops"]["worst"] == pytest.approx(
        1e6 / die_time(8192) / 5 - 1, rel=0.02
    )
    assert "randread:8k:2   held out" in beside.summary()


def test_each_page_type_gets_its_own_time():
    gap = [time + PROTOCOL + 16384 / 333 for time in (30, 70)]
    point = Point(
        Job(rw="read", bs="16k"),
        iops=3e6 / (2 * gap[0] + gap[1]),
        p99_us=gap[1],
    )
    start = {"nand.cell": "tlc", "nand.t_read": "50us,60us,50us"}
    found = fitted("nand.t_read", point, start, requests=300).drive()
    times = found.settings["nand.t_read"].split(",")
    assert [amount("nand.t_read", time) / 1e6 for time in times] == (
        pytest.approx([30, 70, 30], rel=0.03)
    )


def test_a_count_is_found_among_those_that_the_model_takes():
    points = [
        Point(Job(rw="read", bs="16k", iodepth=depth), iops=dies * 1e6 / 60)
        for depth, dies in ((1, 1), (16, 3))
    ]
    fit = {"nand.t_read": None, "geometry.channels": [0, 2, 3, 4]}
    calibration = fitted(fit, points, {"channel.rate": "1000MT/s"})
    assert calibration.changes["geometry.channels"] == "3"
    assert calibration.errors["all"]["iops"]["worst"] < 0.01
    assert "skipped: geometry.channels: 0 is out" in calibration.warnings[0]


def test_the_usual_choice_leaves_what_the_user_chose():
    settings = Drive().settings
    points = [Point(Job(iodepth=depth), iops=1) for depth in (1, 8, 64)]
    free = usual_choice(settings, points, [], shaped=False)
    bound = usual_choice(settings, points, ["channel.rate"], shaped=True)
    assert free.keys() - bound.keys() == {"channel.rate", "geometry.ways"}
    assert "nand.t_read" in bound
    assert "nand.t_prog" not in free


def test_a_limit_is_found_from_far_beyond_its_reach():
    # Only 8 reads are under way, each for 75 us and its transfer.
    point = Point(Job(rw="read", bs="16k", iodepth=24), iops=8e6 / 125.3)
    start = {"geometry.channels": 32, "buffer.read_staging": "8MiB"}
    found = fitted("buffer.read_staging", point, start).changes
    kib = amount("buffer.size", found["buffer.read_staging"]) / 1024
    assert 7 * 16 < kib <= 8 * 16


def test_bounds_hold_and_an_idle_setting_stays():
    calibration = fitted({"nand.t_read": "60us..90us", "nand.t_erase": None})
    assert calibration.changes == {"nand.t_read": "60us"}
    assert "nand.t_read ended at a bound" in calibration.warnings[0]
    assert "nand.t_erase was left as it is" in calibration.warnings[1]


def test_the_file_keeps_what_was_set_and_moves_with_its_base(tmp_path):
    calibration = fitted("nand.t_read", settings={"host.link": "sata3"})
    calibration.save("fit.toml")
    Path("moved").mkdir()
    for name in ("fit.toml", "base.toml"):
        Path(name).rename(Path("moved", name))
    settings = Drive(tmp_path / "moved" / "fit.toml").settings
    assert settings["host.link"] == "sata3"
    assert settings["nand.t_read"] == calibration.changes["nand.t_read"]


@given(st.integers(0, 2**32), st.floats(0.01, 0.99))
def test_a_split_is_seeded_and_leaves_each_kind_a_point(seed, share):
    points = [
        Point(Job(rw=rw, iodepth=depth), iops=1)
        for rw, depths in (("read", 9), ("write", 2), ("randrw", 1))
        for depth in [*range(1, depths + 1), 1]
    ]
    names = held_out(points, share, seed)
    assert names == held_out(points[::-1], share, seed)
    assert len(names) == min(9, max(1, round(12 * share)))
    kept = {point.kind for point in points if point.name not in names}
    assert kept == {"read", "write", "randrw"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--fit nand.t_raed", "did you mean nand.t_read?"),
        ("--fit nand.t_read=90us..20us", "a low and then a high bound"),
        ("--fit nand.t_read=1us..9s", "within 1ns..1s"),
        ("--fit nand.t_read=20..90", "write it like 2us..300us"),
        ("--fit nand.t_read=20us", "or several values"),
        ("--fit nand.t_read --fit nand.t_read", "given twice"),
        ("--fit host.link", "list values to try"),
        ("--fit dma.setup", "suggests no bounds"),
        ("--fit host.link=usb,scsi", "'usb' is unknown"),
        ("--fit geometry.ways=1.2..1.8", "no two whole numbers"),
        (
            "--fit geometry.ways=1..9 --fit geometry.dies=1..9 "
            "--fit geometry.planes=1..9",
            "729 combinations",
        ),
        ("--hold-out 1", "less than 1"),
        ("--hold-out read:4k:1", "use one of write:16k:1, randread:4k:1"),
        ("--requests 5", "100 or more"),
        ("-o base.toml", "the fitted drive extends base.toml"),
        ("-o disk.csv", "is an input"),
        ("-o no/such.toml", "cannot write in no"),
    ],
)
def test_bad_options(command, words, message):
    status, out, err = command("calibrate", "disk.csv", *QUICK, *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(path.name for path in Path().iterdir()) == [
        "base.toml",
        "disk.csv",
    ]


def test_only_an_earlier_fit_is_replaced_unasked(command):
    words = ("calibrate", "disk.csv", *QUICK, "--fit", "nand.t_read")
    assert [command(*words)[0] for _ in range(2)] == [0, 0]
    Path("disk.toml").write_text(BASE)
    assert "is not an earlier fit" in command(*words)[2]
    assert Path("disk.toml").read_text() == BASE


def test_every_point_cannot_be_held_out():
    with pytest.raises(InputError, match="leave some to fit"):
        fitted(KEYS, Point(Job(), iops=1), hold_out=["randread:4k:1"])
