"""Folders in gem5's formats. tests/gem5/test_report.py has gem5 write one."""

import json

import pytest
from small_drives import small

from gemflash import InputError, Job
from gemflash.report.gem5_folder import read_folder
from gemflash.support.native import core
from gemflash.workload import play

INI = """\
[root]
type=Root

[ssd]
type=FlashController
channels=1
over_provisioning=0.28
mapping_unit=0
policy_options=ftl.d_choice.d=5
seed=9
precondition=fill
image=
channel_ports=bus.controller_port

[bus]
type=FlashChannel
ways=1
dies=1
die_ports=bus.chip.channel_port

[bus.chip]
type=FlashDie
planes=1
blocks=32
pages=16
page_size=4KiB
"""
OWNERS = {"channel0.die0.": "bus.chip.", "channel0.": "bus.", "": "ssd."}


def readings(requests):
    drive = core.Drive(small().settings)
    if requests:
        play(drive, Job(rw="randrw", requests=requests))
    return drive.readings()


def dump(requests):
    lines = ["", "---------- Begin Simulation Statistics ----------"]
    lines.append("cpu.ipc     nan     # IPC ((Count/Cycle))")
    for name, value in readings(requests).items():
        if not name.startswith(("facts.", "series.")):
            prefix = next(p for p in OWNERS if name.startswith(p))
            lines.append(
                f"{OWNERS[prefix]}{name[len(prefix) :]}  {value}  # A"
            )
    return "\n".join(
        [*lines, "", "---------- End Simulation Statistics   --\n"]
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "config.ini").write_text(INI)
    (tmp_path / "stats.txt").write_text(dump(100) + dump(200) + dump(0))
    return tmp_path


def test_the_last_dump_with_requests_is_the_result(folder):
    [run] = read_folder(folder, None)
    expected = small().run(Job(rw="randrw", requests=200))
    for field in "iops", "tail_breakdown_us", "bottleneck", "energy_j":
        assert run.document[field] == expected[field]
    assert run.document["drive"]["ftl"]["d_choice"]["d"] == 5
    assert run.document["seed"] == 9
    assert "dump 2 of the 3" in run.notes[0]
    assert read_folder(folder, 1)[0].number("requests.completed") == 100


def test_each_drive_is_a_run(folder):
    def second(text):
        return text.replace("ssd", "ssd2").replace("bus.", "bus2.")

    ini = second(INI).replace("[bus]", "[bus2]")
    (folder / "config.ini").write_text(INI + ini)
    both = dump(100).splitlines()[:-1] + second(dump(50)).splitlines()[2:]
    (folder / "stats.txt").write_text("\n".join(both))
    counts = {
        run.name: run.number("requests.completed")
        for run in read_folder(folder, None)
    }
    assert counts == {f"{folder} ssd": 100, f"{folder} ssd2": 50}


def test_a_dump_that_was_cut_short_is_passed_over(folder):
    (folder / "stats.txt").write_text(dump(100) + dump(200)[:900])
    assert read_folder(folder, None)[0].number("requests.completed") == 100


def test_fuller_readings_are_used_only_for_their_own_dump(folder):
    (folder / "ending.json").write_text(
        json.dumps({"readings": readings(200)})
    )
    assert read_folder(folder, None)[0].has("series.history")
    assert not read_folder(folder, 1)[0].has("series.history")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config.ini", "FlashController", "Disk", "had no FlashController"),
        ("config.ini", "blocks=32", "blocks=x", "ssd: geometry.blocks"),
        ("config.ini", "[bus.chip]", "[other]", "no usable 'bus.chip'"),
        ("stats.txt", "ssd.host.time", "other", "no usable 'time'"),
        ("stats.txt", "End Sim", "", "holds no statistics"),
    ],
)
def test_a_damaged_folder(folder, file, old, new, message):
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_folder(folder, None)


def test_the_command_says_what_is_missing(folder, command):
    page = ("-o", folder / "page.html")
    assert command("report", folder / "stats.txt", *page)[0] == 0
    assert command("report", folder, "--dump=3", *page)[0] == 0
    assert "No request was completed" in (folder / "page.html").read_text()
    assert "--dump from 1 to 3" in command("report", folder, "--dump=4")[2]
    (folder / "config.ini").unlink()
    assert "neither config.ini nor config.json" in command("report", folder)[2]
