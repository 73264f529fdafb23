"""How a folder is loaded, named, and carried to sweeps and calibration."""

import json
import pickle
import shutil

import pytest
from extensions import DRIVE, WATCHERS, made, options

from gemflash import Drive, InputError, Job, Result, Sweep
from gemflash.studies.calibrate import calibrate

JOB = Job(rw="randwrite", bs="8k", iodepth=4, requests=3000)
MINE = DRIVE | {"ftl.gc": "mine"}
each_language = pytest.mark.parametrize("python", [False, True])


def run(folder, changes=None, **keys):
    settings = MINE | (changes or {})
    return Drive("reference", settings, extensions=[folder]).run(JOB, **keys)


@pytest.fixture
def in_python(tmp_path):
    return made("victim", tmp_path / "mine", python=True)


@each_language
def test_its_settings_act_and_are_checked(python, tmp_path):
    folder = made("victim", tmp_path / "mine", python=python)
    key = "mine.weight" if python else "mine.d"
    changed = run(folder, {key: 1})
    assert changed.drive.mine == {key[5:]: 1}
    assert changed.waf > run(folder).waf
    for value, cause in ("1e9", "is out of range"), ("x", "cannot read 'x'"):
        with pytest.raises(InputError, match=f"^{key}: .*{cause}"):
            run(folder, {key: value})
    again = Drive(settings=changed.drive, extensions=folder).run(JOB)
    assert again.to_dict() == changed.to_dict()


def test_a_counter_in_python_starts_again_after_a_warm_up(tmp_path):
    edit = (
        "        return best",
        "        self.calls += 1\n        return best",
    )
    declare = (
        "    not_emptiest =",
        '    calls = Counter("")\n    not_emptiest =',
    )
    folder = made("victim", tmp_path / "mine", edit, declare, python=True)
    ftl = run(folder, warmup=3000).stats.ftl
    # Each of the two dies may have been in mid-victim at either end.
    assert ftl.gc.calls == pytest.approx(ftl.collections, abs=2)


@each_language
def test_an_edit_is_taken_up_and_an_older_drive_keeps_its_own(
    python, tmp_path
):
    folder = made("victim", tmp_path / "mine", python=python)
    older = Drive("reference", MINE, extensions=folder)
    before = older.run(JOB)
    file = folder / ("policy.py" if python else "mine.cc")
    file.write_text(file.read_text().replace("return best", "return 0 * best"))
    after = run(folder)
    assert after.waf != before.waf == older.run(JOB).waf
    assert after.extensions[0]["hash"] != before.extensions[0]["hash"]


def test_the_hash_is_of_the_code_alone(in_python, tmp_path):
    moved = shutil.copytree(in_python, tmp_path / "a b" / "mine")
    (moved / "notes.txt").write_text("results")
    (moved / ".#policy.py").write_text("an editor's lock")
    assert run(moved).extensions == run(in_python).extensions


def test_a_script_in_the_folder_is_not_run_but_a_helper_can_be(tmp_path):
    uses = ("class Aged", "from . import helper\n\n\nclass Aged")
    first = ("return best", "return helper.FIRST")
    folder = made("victim", tmp_path / "mine", uses, first, python=True)
    (folder / "helper.py").write_text("FIRST = 0")
    (folder / "plot.py").write_text("import gemflash\nraise SystemExit")
    plain = Drive("reference", DRIVE, victim_policy=lambda _: 0)
    assert run(folder).waf == plain.run(JOB).waf


def test_a_drive_has_only_its_own_extensions(tmp_path):
    chosen = {"ftl.pacing": "while-idle"}
    Drive("reference", chosen, extensions=WATCHERS)
    with pytest.raises(
        InputError, match=r"'while-idle' is unknown.*--extension"
    ):
        Drive("reference", chosen)


@pytest.mark.parametrize("key", ["extensions", '"extension:mine"'])
def test_a_drive_file_cannot_name_code(key, in_python, tmp_path):
    (tmp_path / "drive.toml").write_text(f'{key} = "{in_python}"')
    with pytest.raises(InputError, match="no such setting"):
        Drive(tmp_path / "drive.toml")


def test_a_drive_file_may_set_an_extensions_settings(in_python, tmp_path):
    file = tmp_path / "drive.toml"
    file.write_text('extends = "reference"\n[mine]\nweight = 7\n')
    with pytest.raises(InputError, match=r"toml:3: mine.weight: 7 is out"):
        Drive(file, extensions=in_python)
    with pytest.raises(InputError, match="settings need --extension"):
        Drive(file)


def test_one_that_no_setting_names_is_warned_of(in_python):
    [warning] = Drive("reference", extensions=in_python).run(JOB).warnings
    assert warning.endswith("no setting names it; add --set ftl.gc=mine")


def test_an_error_has_the_compilers_own_message(command, tmp_path):
    folder = made("victim", tmp_path / "mine", ("return best;", "return bst;"))
    status, _, errors = command("run", "--extension", folder)
    assert status == 2
    assert "mine.cc:" in errors and "bst" in errors


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('name="mine"', 'name="greedy"'), "'greedy' is taken twice, by gem"),
        (("mine.weight", "ftl.waf"), "setting 'ftl.waf' is taken twice"),
        (("mine.weight", "ftl.gc.weight"), "setting 'ftl.gc' is taken twice"),
        (("mine.weight", "weight"), "cannot be a setting's key"),
        ((', name="mine"', ""), "registers nothing"),
        (
            ("best = ", "best == = "),
            "does not load: SyntaxError: .*policy.py, line",
        ),
    ],
)
def test_a_folder_that_cannot_be_used(edit, message, tmp_path):
    folder = made("victim", tmp_path / "mine", edit, python=True)
    with pytest.raises(InputError, match=message):
        Drive(extensions=folder)


def test_a_name_taken_by_two_extensions(in_python, tmp_path):
    twin = shutil.copytree(WATCHERS, tmp_path / "twin")
    with pytest.raises(InputError, match="extension twin and by the ext"):
        Drive(extensions=[WATCHERS, twin])
    other = shutil.copytree(in_python, tmp_path / "other")
    with pytest.raises(InputError, match="the name 'mine' is taken twice"):
        Drive(extensions=[in_python, other])
    assert len(Drive(extensions=[in_python, in_python]).extensions) == 1


@pytest.mark.parametrize("name", ["", "absent", "mine/policy.py", "empty"])
def test_what_is_no_extension(name, in_python, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=r"is no folder|has no \.cc file"):
        Drive(extensions=[name])


def test_no_output_may_replace_its_code(in_python):
    with pytest.raises(InputError, match=r"policy\.py"):
        run(in_python, save_image=in_python / "policy.py")


REMEMBERS = (
    "        return best",
    "        self.seen = getattr(self, 'seen', {}) | {len(candidates): ()}\n"
    "        return len(self.seen) % len(candidates)",
)


def test_a_checkpoint_keeps_the_state_of_one_in_python(command, tmp_path):
    folder = made("victim", tmp_path / "mine", REMEMBERS, python=True)
    assert "ok      ftl.gc=mine: a checkpoint" in command("check", folder)[1]
    edit = (
        "        return best",
        "        self.file = range(3)\n        return best",
    )
    folder = made("victim", tmp_path / "odd", edit, python=True)
    assert "has a range in file" in command("check", folder)[1]


def test_a_drive_with_one_can_be_pickled(in_python):
    drive = Drive("reference", MINE, extensions=in_python)
    assert pickle.loads(pickle.dumps(drive)).run(JOB).waf == drive.run(JOB).waf


def test_a_sweep_runs_it_and_runs_it_again_once_it_changes(
    in_python, tmp_path
):
    def sweep():
        return Sweep(
            {"mine.weight": [0, 1]},
            JOB,
            drive="reference",
            settings=MINE,
            extensions=[in_python, WATCHERS],
        ).run(tmp_path / "out", progress=False)

    found = [one["waf"] for one in sweep().documents]
    assert found == [run(in_python, {"mine.weight": w}).waf for w in (0, 1)]
    assert sweep().reused == 2
    with (in_python / "policy.py").open("a") as file:
        file.write("# changed\n")
    assert sweep().reused == 0


def test_reports_on_its_results_need_no_extension(
    in_python, command, tmp_path
):
    files = [tmp_path / f"{seed}.json" for seed in (1, 2)]
    for seed, file in enumerate(files):
        words = ["--extension", in_python, *options(MINE), "--requests=100"]
        words += ["--drive=reference", f"--seed={seed}", "--json"]
        file.write_text(command("run", *words)[1])
    shutil.rmtree(in_python)
    digest = json.loads(files[0].read_text())["extensions"][0]["hash"]
    assert f"mine ({digest})" in Result.load(files[0]).summary()
    assert command("report", *files, "-o", tmp_path / "page.html")[0] == 0
    assert f"mine {digest}" in (tmp_path / "page.html").read_text()


def test_calibration_chooses_among_its_settings(in_python, tmp_path):
    job = Job(rw="randwrite", bs="8k", iodepth=4, requests=5000)
    options = {"precondition": "steady", "extensions": in_python}
    truth = Drive("reference", MINE | {"mine.weight": 1}, **options).run(job)
    (tmp_path / "disk.csv").write_text(
        "workload,block_size_bytes,queue_depth,iops\n"
        f"randwrite,8192,4,{truth.iops}\n"
    )
    fit = calibrate(
        *(tmp_path / "disk.csv", "reference", MINE),
        **{"fit": {"mine.weight": "0,1"}, "requests": 3000, **options},
    )
    assert fit.fitted["mine.weight"]["value"] == "1"
    fit.save(tmp_path / "fit.toml")
    saved = Drive(tmp_path / "fit.toml", extensions=in_python)
    assert saved.settings["mine.weight"] == "1"


def test_the_hash_covers_python_in_a_folder_below(in_python):
    (in_python / "lib").mkdir()
    hashes = set()
    for text in ("WEIGHT = 1", "WEIGHT = 2"):
        (in_python / "lib/score.py").write_text(text)
        hashes |= {
            one.hash for one in Drive(extensions=[in_python]).extensions
        }
    assert len(hashes) == 2
