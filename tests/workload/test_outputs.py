"""No output costs an input, an older file or the result."""

import errno
import json
import os
import resource
import subprocess
import sys

import pytest

from gemflash import Drive, InputError, Job, OutputError
from gemflash.support import staging

RUN = ("run", "--drive", "reference", "--requests", "2000")
RUN_OUTPUTS = ("--log", "--save-image", "--bus-trace", "--timeline")
INPUTS = {
    "base.toml": 'extends = "reference"\n',
    "mine.toml": 'extends = "base.toml"\n',
    "more.fio": "size=64k\n",
    "job.fio": "[a]\ninclude more.fio\n[b]\nread_iolog=io.csv\n",
    "io.csv": "op,offset_bytes,bytes\nr,0,4096\n",
}


@pytest.fixture
def inputs(tmp_path):
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link").symlink_to("base.toml")
    os.link(tmp_path / "more.fio", tmp_path / "hard")
    yield
    assert {name: (tmp_path / name).read_text() for name in INPUTS} == INPUTS


def limited(tmp_path, *words, most=2000, **streams):
    """Runs gemflash where no file may grow past `most` bytes."""
    return subprocess.run(
        [sys.executable, "-B", "-m", "gemflash", *words],
        cwd=tmp_path,
        text=True,
        preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (most, most)
        ),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(
    ("option", "name"),
    [*(("--log", name) for name in (*INPUTS, "link", "hard"))]
    + [(option, "base.toml") for option in RUN_OUTPUTS[1:]],
)
def test_a_run_replaces_no_input(command, option, name):
    words = ("run", "--drive", "mine.toml", "--job", "job.fio", option, name)
    assert "is an input" in command(*words, status=2).stderr


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(
    "words",
    [
        "trace io.csv -o io.csv",
        "sweep --job job.fio --seeds 2 -o io.csv",
        "calibrate points --drive mine.toml -o base.toml",
        "bus io.csv --check --drive mine.toml --vcd link",
        "run --image hard --save-image more.fio",
    ],
)
def test_nor_does_another_command(command, saved, words):
    saved("workload,bs,iodepth,iops\nrandread,4k,1,9000\n", "points")
    errors = command(*words.split(), status=2).stderr
    assert "is an input" in errors or "extends base.toml" in errors


@pytest.mark.parametrize(
    "refused",
    [("--size", "9t"), ("--size", "40k", "--loops", "1", "--warmup", "99")],
)
def test_a_refused_run_changes_no_file(command, saved, tmp_path, refused):
    old = [saved("old", f"file{at}") for at in range(len(RUN_OUTPUTS))]
    outputs = [
        word for pair in zip(RUN_OUTPUTS, old, strict=True) for word in pair
    ]
    command(*RUN, *refused, *outputs, status=2)
    command(*RUN, *refused, "--log", "new", "--bus-trace", "other", status=2)
    assert sorted(tmp_path.iterdir()) == old
    assert {file.read_text() for file in old} == {"old"}


@pytest.mark.parametrize("option", RUN_OUTPUTS)
@pytest.mark.parametrize(
    "name", ["", ".", "none/a", "x" * 300, "/proc/a"], ids=len
)
def test_an_unusable_path_is_refused_before_the_run(command, option, name):
    done = command(*RUN[:-1], str(10**14), option, name, status=2)
    assert "cannot write" in done.stderr


@pytest.mark.usefixtures("command")
@pytest.mark.parametrize(
    ("option", "name"),
    [*((each, "out") for each in RUN_OUTPUTS), ("--log", "out.parquet")],
)
def test_a_late_failure_costs_neither_result_nor_old_file(
    tmp_path, saved, option, name
):
    old = saved("old", name)
    done = limited(tmp_path, *RUN, "--json", option, name)
    assert (done.returncode, json.loads(done.stdout)["requests"]["reads"]) == (
        1,
        2000,
    )
    assert "Traceback" not in done.stderr
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_one_failed_file_does_not_cost_the_others(drive, tmp_path):
    with pytest.raises(OutputError, match="/dev/full") as failure:
        drive.run(Job(requests=9), log="/dev/full", save_image=tmp_path / "a")
    assert failure.value.result.requests.reads == 9
    assert (tmp_path / "a").stat().st_size


def test_a_worn_out_drive_that_cannot_be_saved_gives_its_result(command):
    worn = {"geometry.channels": 1, "geometry.ways": 1, "geometry.blocks": 16}
    worn |= {"geometry.pages": 8, "nand.endurance": 3, "buffer.size": "256KiB"}
    sets = [f"--set={k}={v}" for k, v in worn.items()]
    words = (
        *RUN[:-1],
        "9000",
        "--rw=randwrite",
        "--set=ftl.over_provisioning=1",
    )
    done = command(*words, *sets, "--save-image", "a", status=1)
    assert "a: not saved" in done.stderr
    assert "Throughput" in done.stdout


@pytest.mark.usefixtures("command")
def test_a_full_or_closed_output_is_one_line(tmp_path):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        filled = limited(tmp_path, *RUN, stdout=full)
    closed = subprocess.run(
        [sys.executable, "-m", "gemflash", *RUN],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.close(1),
    )
    for done in filled, closed:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "cannot write the output" in done.stderr


def test_a_long_chain_of_extends_is_refused(command, saved):
    for number in range(1200):
        saved(f'extends = "{number + 1}.toml"', f"{number}.toml")
    assert "limit of 256" in command("drives", "0.toml", status=2).stderr


def test_the_next_save_clears_what_a_killed_one_left(drive, saved, tmp_path):
    saved("", "a.image.4242.partial")
    (killed := tmp_path / ".gemflash-killed.partial").mkdir()
    (killed / "lock").touch()
    theirs = saved("", "download.partial")
    with staging.staging(tmp_path) as in_use:
        drive.save_image(tmp_path / "a.image")
        assert set(tmp_path.iterdir()) == {
            tmp_path / "a.image",
            theirs,
            in_use,
        }


def test_an_output_keeps_its_link_and_its_mode(drive, saved, tmp_path):
    for option in ("log", "save_image"):
        real = saved("old", f"real {option}")
        real.chmod(0o640)
        (link := tmp_path / option).symlink_to(real)
        drive.run(Job(requests=1), **{option: link})
        assert link.is_symlink()
        assert real.read_bytes() != b"old"
        assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("damage", ["flip", "cut", "remove"])
def test_a_damaged_cached_image_is_rebuilt(monkeypatch, tmp_path, damage):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))
    monkeypatch.setattr("gemflash.starts._LEAST_UNITS", {"steady": 0})
    small = {
        "geometry.channels": 1,
        "geometry.blocks": 64,
        "geometry.pages": 8,
    }
    drive = Drive("reference", small, precondition="steady")
    first = drive.run(Job(rw="randwrite", requests=99)).to_dict()
    (image,) = tmp_path.glob("steady-*/image")
    data = bytearray(image.read_bytes())
    data[-9] ^= 1
    image.write_bytes(data[:99] if damage == "cut" else data)
    if damage == "remove":
        image.unlink()
    assert drive.run(Job(rw="randwrite", requests=99)).to_dict() == first


def test_a_file_that_cannot_be_set_aside_is_refused(
    drive, tmp_path, monkeypatch
):
    (trace := tmp_path / "bus.csv").write_text("old")

    def busy(old, new):
        if old == trace:
            raise OSError(errno.EBUSY, "Device or resource busy")
        return old.replace(new)

    # As for a file that is mounted by itself.
    monkeypatch.setattr(type(trace), "rename", busy)
    with pytest.raises(InputError, match="busy"):
        drive.run(Job(requests=9), bus_trace=trace)
    assert trace.read_text() == "old"
