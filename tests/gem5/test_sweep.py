"""Sweeps whose points run in gem5."""

import json

import pytest

from gemflash import Sweep
from gemflash.studies.sweep import Linux

pytestmark = pytest.mark.usefixtures("needs_gem5")

SMALL = ("--drive", "reference", "--set", "geometry.ways=1")


def test_a_job_gives_the_same_in_both_hosts(command, tmp_path):
    def figures(*host):
        status, out, errors = command(
            *("sweep", *SMALL, "--rw", "randrw", "--requests", 500, "--json"),
            *("--vary", "iodepth=1,16", "--outdir", tmp_path, *host),
        )
        assert (status, "already" in errors) == (0, False), errors
        fields = ("point", "latency_us", "iops", "waf", "workload")
        return [[each[name] for name in fields] for each in json.loads(out)]

    assert figures("--in-gem5") == figures()
    assert len(list(tmp_path.glob("m5out/*/config.ini"))) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--seeds 2 --in-gem5 --trace web", "one synthetic job"),
        ("--vary cpu=atomic,z80 -- true", "invalid choice: 'z80'"),
        ("--vary memory=1GiB,1TiB -- true", "128MiB to 3GiB"),
        ("--seeds 2 --ruby -- true", "add --cpu timing"),
        ("--seeds 2 --copy-in none:/bin -- true", "none: cannot open"),
        ("--vary kernel=none -- true", "none: cannot open"),
    ],
)
def test_mistakes_stop_it_before_gem5_starts(command, words, message):
    status, _, errors = command("sweep", *words.split())
    assert (status, message in errors) == (2, True)


def test_a_change_in_a_copied_folder_changes_the_key(tmp_path):
    def key():
        return Sweep({}, host=Linux("true", copy_in=linked)).points[0].key

    (program := tmp_path / "bin/program").parent.mkdir()
    (linked := tmp_path / "copied").mkdir()
    (linked / "bin").symlink_to(program.parent)
    keys = [key()]
    for text in "ab":
        program.write_text(text)
        keys.append(key())
    program.chmod(0o755)
    assert len({*keys, key(), key()}) == 4


@pytest.mark.slow
def test_a_guest_sees_its_variables_as_text(command, tmp_path):
    (tmp_path / "read.sh").write_text(
        'echo "[$count]"\n'
        'dd if=/dev/nvme0n1 of=/dev/null bs=64k iflag=direct count="$1"\n'
    )
    status, out, errors = command(
        *("sweep", *SMALL, "--json", "--outdir", tmp_path / "out"),
        *("--copy-in", tmp_path / "read.sh", "--vary", "count=3,x; true"),
        *("--", 'sh read.sh "$count"'),
    )
    [result] = json.loads(out)
    assert result["requests"]["bytes_read"] == 3 << 16
    assert result["guest"]["output"] == "[3]\n"
    assert "3+0 records in" in result["guest"]["errors"]
    assert (status, "[x; true]" in errors) == (1, True)
    assert "the command ended with status 1" in errors


def test_a_point_in_gem5_has_the_warnings_of_the_same_run(command, tmp_path):
    words = (
        *("--drive", "samsung-pm9a3", "--shrink", 64, "--json"),
        *("--precondition", "steady", "--set", "ftl.d_choice.d=3"),
        *("--rw", "randwrite", "--requests", 9000),
        *("--random_distribution", "zipf:1.2"),
    )
    alone = json.loads(command("run", *words)[1])["warnings"]
    _, out, _ = command(
        "sweep", *words, "--vary", "seed=1", "--in-gem5", "--outdir", tmp_path
    )
    assert json.loads(out)[0]["warnings"] == alone
    assert any("shrinking left" in warning for warning in alone)


@pytest.mark.slow
def test_a_point_under_linux_has_the_warnings_of_the_same_run(
    command, tmp_path
):
    """This preset has an ftl.waf that lies idle, of which no run warns."""
    words = (
        *("--drive", "ssdexplorer-table2", "--json"),
        *("--set", "ftl.wear_spread=7", "--outdir", tmp_path),
    )
    alone = json.loads(command("linux", *words, "--", "true")[1])["warnings"]
    _, out, _ = command("sweep", *words, "--vary", "seed=1", "--", "true")
    assert json.loads(out)[0]["warnings"] == alone
    assert any("ftl.wear_spread" in warning for warning in alone)
