"""Jobs, traces and logs on zones."""

import csv
import subprocess

import pandas
import pytest
from small_drives import KIB, small
from zoned_drives import CAPACITY, COUNT, SIZE, zbd, zoned

from gemflash import InputError, Job, Trace
from gemflash.workload import read_fio

TRACE = """time_us,op,offset,size
0,zone_open,131072,
10,append,131072,8192
20,write,139264,4096
30,zone_close,131072,0
40,finish,131072,0
50,write,0,4096
60,zone_reset,0,131072
"""


def logged(drive, workload, folder):
    result = drive.run(workload, log=folder / "log.csv")
    lines = (folder / "log.csv").read_text().splitlines()
    return result, list(csv.DictReader(lines))


def test_a_pass_fills_the_capacity_of_its_zones():
    job = zbd(offset="2z", size="3z", numjobs=2, offset_increment="4z")
    result = zoned().run(job)
    assert (result.requests.bytes_written, result.waf) == (6 * CAPACITY, 1)
    full = [run for run in result.zones.runs if run["state"] == "full"]
    assert [(run["first"], run["count"]) for run in full] == [(2, 3), (6, 3)]


def test_a_full_zone_is_reset_before_it_is_written(tmp_path):
    drive = zoned(precondition="fill")
    result, rows = logged(drive, zbd(bs="48k", size="1z", loops=2), tmp_path)
    assert [row["op"] for row in rows] == ["zone_reset", "write", "write"] * 2
    assert rows[1]["submit_ps"] == rows[0]["complete_ps"]
    assert (result.jobs[0]["requests"], result.zones.resets) == (4, 2)


def test_a_zone_that_no_request_fits_is_finished():
    result = zoned({"zns.max_active": 1}).run(zbd(bs="40k", size="3z"))
    assert (result.requests.writes, result.zones.finishes) == (6, 3)
    assert result.requests.failed == 0


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize(
    ("drive", "job"),
    [
        ({"zns.max_active": 3}, {}),
        ({}, {"max_open_zones": 3}),
        ({}, {"job_max_open_zones": 3}),
    ],
)
def test_random_writes_keep_to_the_limit(drive, job, append, tmp_path):
    job = zbd(rw="randwrite", iodepth=8, requests=2000, **job)
    result, rows = logged(
        zoned(drive), job.replace(zone_append=append), tmp_path
    )
    left, most = {}, 0
    for row in rows:
        zone = int(row["offset"]) // SIZE
        left[zone] = left.get(zone) or CAPACITY * (row["op"] != "zone_reset")
        left[zone] -= int(row["bytes"])
        most = max(most, sum(map(bool, left.values())))
    assert (most, result.requests.failed) == (3, 0)
    # Some 85 zones are drawn, which misses one of the 25 on average.
    assert len(left) >= COUNT - 5
    assert result.zones.appends == 2000 * append


def test_reads_keep_to_the_data_unless_told_not_to():
    write = zbd(offset="3z", requests=30)
    for beyond in (False, True):
        read = zbd(rw="randread", requests=500, stonewall=True)
        result = zoned().run([write, read.replace(read_beyond_wp=beyond)])
        # 30 of 600 pages hold data.
        expected = 500 * 0.95 * beyond
        assert result.requests.unmapped_reads == pytest.approx(expected, 0.05)


def test_a_trim_resets_its_zone():
    result = zoned(precondition="fill").run(zbd(rw="trim", size="4z"))
    assert (result.zones.resets, result.zones.states.empty) == (4, 4)


def test_resets_by_frequency_wait_for_the_threshold():
    job = zbd(size="20z", requests=200, zone_reset_frequency=0.125)
    assert zoned().run(job).zones.resets == 199 // 8
    assert zoned().run(job.replace(zone_reset_threshold=0.5)).zones.resets == 0


@pytest.mark.parametrize("rw", ["write", "randwrite"])
@pytest.mark.parametrize("limit", ["job_max_open_zones", "max_open_zones"])
def test_a_zone_that_an_earlier_run_left_open_counts(rw, limit, tmp_path):
    image = tmp_path / "image"
    one_active = {"zns.max_active": 1}
    zoned(one_active).run(zbd(offset="2z", requests=1), save_image=image)
    job = zbd(rw=rw, size="4z", requests=60, **{limit: 1})
    result, rows = logged(zoned(one_active, image=image), job, tmp_path)
    assert result.requests.failed == 0
    assert int(rows[0]["offset"]) == 2 * SIZE + 4 * KIB


@pytest.mark.parametrize("rw", ["write", "randwrite"])
def test_imitated_zones_are_written_as_fio_writes_them(rw, tmp_path):
    file = tmp_path / "job.fio"
    file.write_text(
        "[job]\nfilename=file\nzonemode=zbd\nzonesize=128k\nzonecapacity=96k\n"
        f"direct=1\nioengine=null\nrw={rw}\nbs=16k\nsize=512k\nio_size=384k\n"
        "max_open_zones=1\nwrite_iolog=fio.log\n"
    )
    (tmp_path / "file").write_bytes(bytes(512 * KIB))
    subprocess.run(
        ["fio", file], cwd=tmp_path, check=True, capture_output=True
    )
    lines = map(str.split, (tmp_path / "fio.log").read_text().splitlines())
    theirs = [int(line[-2]) for line in lines if "write" in line]
    _, rows = logged(small(), read_fio(file), tmp_path)
    ours = [int(row["offset"]) for row in rows]
    assert [at % SIZE for at in ours] == [at % SIZE for at in theirs]
    assert rw != "write" or ours == theirs


@pytest.mark.parametrize(
    ("drive", "keys", "message"),
    [
        (zoned, {"zonemode": "none"}, "rw: write .* add zonemode=zbd"),
        (small, {}, "zonesize: the drive has no zones"),
        (small, {"zonesize": "64k", "zone_append": 1}, "mapping to zoned"),
        (zoned, {"zonesize": "64k"}, "the drive's is 128KiB"),
        (zoned, {"size": "26z"}, "size: .* last of the 25 zones"),
        (zoned, {"size": "64k"}, "size=1z"),
        (zoned, {"bs": "128k"}, "fit a zone's 96KiB"),
        (
            lambda: zoned({"zns.max_open": 2}),
            {"max_open_zones": 3},
            "allows 2",
        ),
        (small, {"zonemode": "none", "size": "1z"}, "size: .*zonemode=zbd"),
    ],
)
def test_a_job_that_cannot_suit_is_refused(drive, keys, message):
    with pytest.raises(InputError, match=message):
        drive().run(zbd(**keys))


@pytest.mark.parametrize("read", [Trace, pandas.read_csv])
def test_a_trace_manages_zones(read, tmp_path):
    (tmp_path / "trace.csv").write_text(TRACE.replace(",\n", ",0\n"))
    zones = zoned().run(read(tmp_path / "trace.csv")).zones
    assert not any(zones.errors.values())
    assert zones.runs[1] == {
        **{"first": 1, "count": 1, "state": "full", "bytes_written": 12288}
    }
    assert {zones[name] for name in ("opens", "closes", "resets")} == {1}


def test_a_trace_for_zones_needs_them(tmp_path):
    (tmp_path / "trace.csv").write_text(TRACE)
    with pytest.raises(InputError, match="5 of its requests are for zones"):
        small().run(Trace(tmp_path / "trace.csv"))


@pytest.mark.parametrize("name", ["log.csv", "log.parquet"])
def test_a_log_replays_to_the_same_end(name, tmp_path):
    jobs = [zbd(rw="randrw", bs="20k", zone_append=1, iodepth=4, requests=400)]
    first = zoned(precondition="fill").run(jobs, log=tmp_path / name)
    again = zoned(precondition="fill").run(Trace(tmp_path / name))
    assert first.zones.finishes > 0
    assert (again.zones, again.seconds) == (first.zones, first.seconds)


def test_a_plain_reader_is_told_of_the_gaps():
    result = zoned(precondition="fill").run(Job(rw="read", bs="32k", loops=1))
    assert result.requests.unmapped_reads == COUNT
    assert "zonemode=zbd" in str(result.warnings)


def test_a_write_that_stands_in_for_a_read_is_forced_like_the_rest():
    job = zbd(rw="randrw", rwmixread=99, sync=1, iodepth=8, requests=50)
    requests = zoned().run(job).requests
    assert requests.fua_writes == requests.writes >= 8


def test_a_wrong_place_of_files_is_refused_with_zones_too():
    with pytest.raises(InputError, match="files_at: give three"):
        zoned().run(zbd(files_at="1g"))
