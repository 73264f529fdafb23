"""Drive files and --set: bad ones are refused with place and remedy."""

import json
import re

import pytest
from extensions import made
from small_drives import small

from gemflash import Drive, InputError, Job
from gemflash.settings import schema
from gemflash.settings.config import presets
from gemflash.settings.schema import declared_in, drive_settings
from gemflash.support.paths import MODEL


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ("nand.tread=5us", "did you mean nand.t_read?"),
        ("channels=4", "did you mean geometry.channels?"),
        ("nand.t_read=75", "such as 75us"),
        ("nand.t_read=75uss", "such as 75us"),
        ("nand.t_read=nan", "such as 75us"),
        ("nand.t_read=-1us", "use 1ns to 1s"),
        ("nand.t_read=", "give one time"),
        ("nand.t_read=1us,2us", "give one time, or one for each"),
        ("nand.t_erase=1000.0001ns", "round it"),
        ("nand.cell=plc", "use one of slc, mlc, tlc, qlc"),
        ("geometry.channels=0", "use 1 to 1024"),
        ("geometry.channels=2.5", "round it"),
        ("geometry.page_size=1000", "multiple of 512B"),
        ("geometry.page_size=16KB", "such as 16KiB"),
        ("geometry.pages=100", "such as 102"),
        ("geometry.blocks=2", "use at least 3"),
        ("channel.rate=800", "such as 333MT/s"),
        ("ftl.mapping_unit=6KiB", "multiple of 4KiB"),
        ("ftl.over_provisioning=0", "use at least 0.00"),
        ("ftl.gc=lazy", "use one of cost-benefit, d-choice, fifo, greedy"),
        ("ftl.d_choice.d=0", "use 1 to"),
        ("ftl.allocation_order=CCDP", "each of C, W, D and P once"),
        ("ftl.copyback=yes", "true, false"),
        ("buffer.size=64KiB", "use at least 192KiB"),
        ("host.link=pcie9x4", "like pcie3x4"),
        ("geometry.channels", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_exits_2_with_key_and_remedy(command, setting, remedy):
    status, out, error = command("run", "--set", setting, "--json")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert setting.split("=")[0] in error
    assert remedy in error


@pytest.mark.parametrize("blocks", [5, 16, 64])
def test_the_least_spare_that_is_named_is_the_least(blocks):
    shape = {"geometry.blocks": blocks, "geometry.dies": 3}
    with pytest.raises(InputError) as refusal:
        small(shape | {"ftl.over_provisioning": 0.01})
    least = float(re.search(r"at least ([\d.]+),", str(refusal.value))[1])
    drive = small(shape | {"ftl.over_provisioning": least})
    assert drive.run(Job(rw="randwrite", requests=500)).requests.writes == 500
    with pytest.raises(InputError):
        small(shape | {"ftl.over_provisioning": least - 1e-4})


def test_a_drive_too_large_for_memory_is_refused_with_an_estimate(command):
    status, _, error = command(
        *(
            "run",
            "--precondition",
            "steady",
            "--set",
            "geometry.blocks=1000000",
        ),
        *("--set", "geometry.channels=64"),
    )
    assert status == 2
    assert re.search(r"would take about [\d.]+ GiB.*use fewer blocks", error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "reference"\n[nand]\n\nt_raed = "1us"', ":4: nand.t_raed"),
        ('[nand]\nt_read = "1"', ":2: nand.t_read: cannot read"),
        ("[nand]\nt_read = 75us", ":2: not valid TOML"),
        ("geometry = {channels = 0}", ":1: geometry.channels"),
        ('extends = "referense"', ":1: extends: .*did you mean reference"),
        ('extends = "mine.toml"', ":1: extends: .*break the loop"),
        ('[nand]\nextends = "reference"', ":2: extends: move it above"),
        ("format = 2", ":1: format: .*upgrade"),
        ("[nand]\nt_read = 2020-01-01", ":2: nand.t_read: cannot use"),
        ("# nothing", ": sets nothing"),
    ],
)
def test_a_bad_drive_file_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml{message}"):
        Drive(tmp_path / "mine.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_drive_file_extends_another_however_it_is_saved(tmp_path, encoding):
    (tmp_path / "base.toml").write_text(
        'extends = "reference"\ngeometry.channels = 4\ngeometry.ways = 1\n'
    )
    (tmp_path / "mine.toml").write_bytes(
        'extends = "base.toml"\r\n[geometry]\r\nways = 2'.encode(encoding)
    )
    drive = Drive(tmp_path / "mine.toml", {"geometry.dies": 1})
    assert drive.facts["dies"] == 4 * 2 * 1


@pytest.mark.parametrize("name", presets())
def test_a_printed_preset_is_a_drive_file_for_the_same_drive(
    command, tmp_path, name
):
    (tmp_path / "copy.toml").write_text(command("drives", name)[1])
    assert Drive(tmp_path / "copy.toml").describe() == Drive(name).describe()
    assert name in command("drives")[1]


def test_drives_gives_the_reference_figures(command):
    described = json.loads(command("drives", "reference", "--json")[1])
    assert described["capacity_bytes"] == int(2**26 / 1.07) * 8192
    assert described["ceilings_mb_per_s"] == pytest.approx(
        {
            "die_read": 128 * 8192 / 75,
            "die_program": 128 * 8192 / 750,
            "channel": 2664,
            "link": None,
        }
    )


def test_python_sees_every_declaration():
    for file in {setting.file for setting in drive_settings().values()}:
        count = file.read_text().count("GEMFLASH_SETTING(")
        assert len(declared_in(file)) == count, file
    assert (
        drive_settings()["geometry.planes"].file == MODEL / "nand/settings.def"
    )


def test_an_ftls_own_folder_may_declare_settings(tmp_path, monkeypatch):
    (folder := tmp_path / "ftl/new").mkdir(parents=True)
    (folder / "settings.def").write_text(
        'GEMFLASH_SETTING(count, logs, "ftl.logs", "4", "1..9", "Log blocks")'
    )
    monkeypatch.setattr(schema, "MODEL", tmp_path)
    assert [option.key for option in schema.options_in("ftl")] == ["ftl.logs"]
    assert drive_settings.__wrapped__()["ftl.logs"].default == "4"


def test_a_setting_that_this_host_does_not_use_warns(command):
    words = ("run", "--requests", 9, "--set", "nvme.io_queues=2")
    assert "nvme.io_queues changes nothing" in command(*words)[2]
    drive = Drive(None, {"nvme.io_queues": 2})
    assert drive.idle_settings(over_nvme=True) == []


def test_a_presets_own_idle_settings_are_not_warned_of():
    drive = Drive("tlc-nvme", {"dram.type": "none"})
    assert drive.idle_settings(over_nvme=False) == []


def test_a_period_of_credit_is_idle_only_if_the_user_set_it():
    unpaced = {"ftl.pacing": "none"}
    assert Drive("kioxia-cm7r", unpaced).idle_settings(over_nvme=True) == []
    drive = Drive(None, unpaced | {"ftl.credit.period": "1ms"})
    assert drive.idle_settings(over_nvme=True) == [
        "ftl.credit.period changes nothing, as ftl.pacing is none"
    ]


@pytest.mark.parametrize("firmware", [None, "greedy"])
def test_a_memory_in_front_may_use_the_window_of_cflru(firmware):
    drive = Drive(
        "reference",
        {
            "eviction.cflru.window": 1,
            "geometry.blocks": 64,
            "ftl.over_provisioning": 0.5,
        },
        firmware=firmware,
    )
    front = {"memory.eviction": "cflru"}
    assert drive.idle_settings(over_nvme=False)
    assert drive.idle_settings(over_nvme=False, front=front) == []


def test_an_extensions_eviction_setting_needs_a_cache(tmp_path):
    edit = ("mine.weight", "eviction.mine.weight")
    folder = made("victim", tmp_path / "mine", edit, python=True)
    changes = {"ftl.gc": "mine", "eviction.mine.weight": 0.5}
    drive = Drive("reference", changes, extensions=folder)
    assert drive.idle_settings(over_nvme=False) == [
        "eviction.mine.weight changes nothing, as there is no "
        "buffer.read_cache, buffer.hold or cached map"
    ]


def test_the_dram_that_a_drive_needs_includes_its_read_ahead():
    needed = [
        Drive(None, {"buffer.read_streams": n}).facts["dram_bytes"]
        for n in (4, 8)
    ]
    # Each stream has twice the 2 MiB that it reads ahead.
    assert needed[1] - needed[0] == 4 * 2 * (2 << 20)


@pytest.mark.parametrize("option", ["--shrink=2", "--extension=mine"])
def test_the_list_of_drives_refuses_a_change(command, option):
    status, _, errors = command("drives", option)
    assert (status, "name the drive" in errors) == (2, True)
