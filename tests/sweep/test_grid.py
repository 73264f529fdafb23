"""What a sweep runs, refuses and keeps."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gemflash
from gemflash import InputError, Job, Sweep, Trace
from gemflash.cli._grid import _values
from gemflash.studies.sweep import identity, load, plan

pytestmark = pytest.mark.usefixtures("own_cache")

SMALL = ("--drive", "reference", "--set", "geometry.ways=1")
FEW = (*SMALL, "--requests", 200)
HEADER = "time_us,op,offset_bytes,size_bytes\n"


def sweep(command, *words):
    status, out, errors = command("sweep", "--json", *words)
    return status, json.loads(out), errors


def keys(*arguments, **options):
    return [point.key for point in Sweep(*arguments, **options).points]


def test_each_point_is_the_run_that_it_names(command):
    status, found, _ = sweep(
        *(command, *FEW, "--vary", "geometry.channels=1,2"),
        *("--vary", "rw=randread,randrw", "--rwmixread", 70, "--seeds", 2),
    )
    assert (status, len(found)) == (0, 8)
    last = found[-1]
    point = {"geometry.channels": 2, "rw": "randrw", "seed": 2}
    # Four dies and two channels.
    assert (last.pop("point"), last.pop("cost")) == (point, 6)
    _, alone, _ = command(
        *("run", *FEW, "--set", "geometry.channels=2", "--rw", "randrw"),
        *("--rwmixread", 70, "--seed", 2, "--json"),
    )
    assert last == json.loads(alone)


def test_a_value_may_be_a_list(command):
    _, found, _ = sweep(
        *(command, *FEW, "--set", "nand.cell=mlc"),
        *("--vary", "nand.t_read=[40us,60us],100us"),
    )
    times = [result["drive"]["nand"]["t_read"] for result in found]
    assert times == [["40us", "60us"], "100us"]


@given(st.lists(st.text("ab,= 1", min_size=1).map(str.strip), min_size=1))
def test_values_come_back_as_they_were_written(values):
    written = [f"[{v}]" if "," in v or not v else v for v in values]
    assert _values(",".join(written)) == values


def test_jobs_and_traces_vary(command):
    _, traces, _ = sweep(command, *SMALL, "--vary", "trace=web,database")
    formats = [result["trace"]["format"] for result in traces]
    assert formats == ["delimited", "blkparse"]
    _, jobs, _ = sweep(command, *FEW, "--vary", "job=jesd219,noisy-neighbour")
    assert [result["requests"]["completed"] for result in jobs] == [200, 200]


@pytest.mark.parametrize(
    ("vary", "workload", "reads"),
    [
        ({"requests": [3, 4]}, None, [3, 4]),
        ({"requests": [3, 4]}, [Job(), Job()], [3, 4]),
        ({"size": ["8k", "1g"], "bs": ["4k"]}, Job(number_ios=9), [2, 9]),
        ({"loops": [1, 3]}, [(0.0, "read", 0, 512)], [1, 3]),
        ({"workload": {"a": Job(requests=2)}}, None, [2]),
        ({"n": [2, 3]}, lambda n: Job(requests=n * n), [4, 9]),
    ],
)
def test_pythons_ways_to_vary_a_workload(vary, workload, reads):
    results = Sweep(vary, workload, drive="reference").run(progress=False)
    assert [each["requests"]["reads"] for each in results.documents] == reads


def test_a_varied_size_replaces_a_mix_of_sizes(command):
    _, [found], _ = sweep(command, *FEW, "--bssplit", "1m", "--vary", "bs=8k")
    assert found["requests"]["bytes_read"] == 200 * 8192
    assert Job(bssplit="1m").replace(bs="8k")["bssplit"] == ""


def test_a_varied_ending_replaces_the_default_count():
    assert "requests" not in Job().replace(runtime="1s").settings


def test_bad_combinations_are_reported_and_the_rest_run(command):
    status, found, errors = sweep(
        *(command, *SMALL, "--requests", 9, "--size", "20g"),
        *("--vary", "geometry.blocks=4,256,2048"),
    )
    assert [result["point"] for result in found] == [{"geometry.blocks": 2048}]
    assert status == 1
    assert "refused: geometry.blocks=4: " in errors
    assert "refused: geometry.blocks=256: size" in errors


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "nothing varies"),
        ("--vary ftl.gc=greedy,gredy", "gredy"),
        ("--vary ftl.cg=greedy", "did you mean ftl.gc"),
        ("--vary channels=1,2", "did you mean geometry.channels"),
        ("--vary iodept=1,2", "did you mean iodepth"),
        ("--vary iodepth=1,x", "write a whole number"),
        ("--vary iodepth=1,,2", "a value is missing"),
        ("--vary iodepth=1,1", "twice"),
        ("--vary bs=4k,1000", "multiple of 512"),
        ("--vary trace=web,wbe", "wbe: cannot open"),
        ("--vary trace=web,jesd219", "jesd219: cannot open"),
        ("--vary trace=web --bs 4k", "cannot go with --trace"),
        ("--vary drive=reference,refrence", "did you mean reference"),
        ("--vary seed=1,-1", "seed: cannot use"),
        ("--vary precondition=fill,full", "'full' is unknown"),
        ("--vary image=none", "none: cannot open"),
        ("--vary seed=1 --seeds 2", "do not also vary seed"),
        ("--seeds 0", "give 1 or more"),
        ("--seeds 99999999999", "to 10,000"),
        ("--seeds 2 --trace -", "must be a plain file"),
        ("--seeds 2 --size 9t", "size"),
        ("--seeds 2 --warmup soon", "soon"),
        ("--seeds 2 --price dye=2", "no design has that"),
        ("--seeds 2 --metric latency_us.p98", "did you mean latency_us.p9"),
        ("--seeds 2 --performance waf", "cannot rank by waf"),
        ("--seeds 2 -o runs.xlsx", "end the name in"),
        ("--seeds 2 -o a.csv --summary a.csv", "uses this file already"),
        ("--seeds 2 --workers 0", "from 1 to"),
        ("--seeds 2 --workers 2 --scheduler x", "brings its own"),
        ("--seeds 2 --scheduler odd://127.0.0.1", "cannot reach"),
        ("--seeds 2 --cpu o3", "give a command"),
        ("--seeds 2 --bs 4k -- true", "which is the workload"),
        ("--vary bs=4k,8k -- true", "write $bs there"),
    ],
)
def test_mistakes_stop_it_before_anything_runs(command, words, message):
    status, out, errors = command("sweep", *words.split())
    assert (status, out) == (2, "")
    assert message in errors
    assert not list(Path().rglob("points/*"))


def test_a_trace_is_checked_whole_and_never_overwritten(command):
    Path("t.csv").write_text(text := HEADER + "0,read,0,4096\n" * 2000)
    words = ("sweep", "--vary", "trace=web,t.csv")
    assert command(*words, "-o", "t.csv")[0] == 2
    assert Path("t.csv").read_text() == text
    Path("t.csv").write_text(text + "1,read,x,4096\n")
    status, _, errors = command(*words)
    assert (status, "t.csv:2002" in errors) == (2, True)


def test_only_new_or_damaged_points_run_again():
    def run(*depths, **options):
        vary = {"iodepth": depths}
        return Sweep(vary, Job(requests=9)).run("out", **options)

    first = run(1, 2)
    assert (first.reused, run(2, 3).reused) == (0, 1)
    assert [d["point"] for d in load("out").documents] == [
        {"iodepth": 2},
        {"iodepth": 3},
    ]
    [key] = keys({"iodepth": [1]}, Job(requests=9))
    os.truncate(f"out/points/{key}.json", 100)
    again = run(1, 2)
    assert (again.reused, again.documents) == (1, first.documents)
    assert run(1, fresh=True).reused == 0


def test_the_key_follows_all_that_matters(monkeypatch):
    def key(workload=None, **options):
        options = {"drive": "mine.toml"} | options
        return keys({}, workload or Trace("t.csv"), **options)[0]

    Path("mine.toml").write_text('extends = "reference"')
    Path("t.csv").write_text(HEADER + "0,read,0,4096\n5,read,0,4096\n")
    found = [key()]
    assert key(prices={"die": 3}, drive="reference") == found[0]
    found += [key(seed=2), key(verify=True), key(precondition="empty")]
    found += [key(requests=1), key(warmup=1), key(Trace("t.csv", speed=2))]
    found += [key([(0.0, "read", at, 512)]) for at in (0, 512)]
    for precondition in ("empty", "fill"):
        small = {"geometry.blocks": 200, "geometry.pages": 8}
        drive = gemflash.Drive("reference", small, precondition=precondition)
        drive.save_image("d.image")
        found.append(key(settings=small, image="d.image"))
    # The same length and time of change.
    before = Path("t.csv").stat()
    Path("t.csv").write_text(HEADER + "0,read,0,4096\n6,read,0,4096\n")
    os.utime("t.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    found.append(key())
    Path("mine.toml").write_text('extends = "reference"\nftl.gc = "fifo"')
    found.append(key())
    monkeypatch.setattr(plan, "model_identity", lambda: "another")
    found.append(key())
    assert len(set(found)) == len(found)


def test_an_edit_of_the_model_changes_its_identity(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "MODEL", tmp_path)
    found = set()
    for text in ("int a;", "int b;"):
        (tmp_path / "die.cc").write_text(text)
        found.add(identity.model_identity.__wrapped__())
    assert len(found) == 2


def test_a_file_that_changes_or_goes_fails_its_point():
    for name in "abc":
        Path(name).write_text(HEADER + "0,read,0,4096\n")
    study = Sweep({"trace": list("abc")})
    Path("a").unlink()
    Path("b").write_text(HEADER + "0,read,0,8192\n")
    gone, changed = study.run("out").failures
    assert "that every worker has it" in gone.error
    assert "not the file that the sweep began with" in changed.error
    assert load("out").failures == [gone, changed]


@pytest.mark.parametrize("pattern", ["sweep.json", "points/*"])
def test_a_later_format_is_refused(pattern):
    study = Sweep({"requests": [1]})
    study.run("out")
    next(Path("out").glob(pattern)).write_text('{"format": 2}')
    for use in (study.run, load):
        with pytest.raises(InputError, match="reads format 1, not 2"):
            use("out")


def test_someone_elses_file_is_left_alone():
    Path("sweep.json").write_text("mine")
    with pytest.raises(InputError, match="name another folder"):
        Sweep({"requests": [1]}).run(".")
    assert Path("sweep.json").read_text() == "mine"


@pytest.mark.parametrize(
    "words",
    [
        "--drive wd-zn540-zoned",
        "--shrink 16 --precondition steady --rw randwrite "
        "--random_distribution zipf:1.2 --set geometry.pages=48",
    ],
)
def test_a_point_has_the_warnings_of_the_same_run(command, words):
    words = [*words.split(), "--requests", "9000"]
    words += ["--zonemode", "zbd"] * ("zoned" in words[1])
    alone = json.loads(command("run", "--json", *words)[1])
    [point] = sweep(command, "--vary", "seed=1", *words)[1]
    assert point["warnings"] == alone["warnings"]
