"""The search over page size, block size and cell type."""

import json

import pytest

from gemflash.support.paths import CONFIGS

GRID = ("--page-sizes", "2KiB,8KiB,32KiB", "--block-pages", "64,256")


def test_each_goal_picks_what_the_equations_say(command, tmp_path):
    status, out, error = command(
        *(
            "recommend",
            *GRID,
            "--rw",
            "write",
            "--bs",
            "8k",
            "--requests",
            500,
        ),
        *("--json", "--plot", tmp_path / "plot.png"),
    )
    document = json.loads(out)
    best = {
        goal: (design["cell"], design["page_size"], design["pages"])
        for goal, design in document["best"].items()
    }
    # Pages as large as the writes; and for area, MLC and large blocks.
    assert best["performance"] == best["energy"] == ("slc", 8192, 256)
    assert best["cost"] == ("mlc", 2048, 256)
    # Seven cycles and 8192 bytes of 30 ns, and tPROG.
    assert document["best"]["performance"]["mb_per_s"] == pytest.approx(
        8192 / (8199 * 0.03 + 200)
    )
    assert (status, len(document["designs"])) == (0, 12)
    assert not any(
        d["pareto"] for d in document["designs"] if d["pages"] == 64
    )
    assert "no design had to collect" in error
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_drives_grow_to_hold_a_trace(command):
    trace = CONFIGS / "traces/web.csv"
    status, out, _ = command("recommend", *GRID, "--trace", trace, "--json")
    document = json.loads(out)
    assert (status, document["refused"]) == (0, [])
    assert document["request_length"].keys() == {
        *("mean_bytes", "mode_bytes", "mode_share")
    }


def test_designs_that_cannot_exist_are_named(command):
    status, out, error = command(
        *("recommend", "--page-sizes", "4KiB,256KiB", "--block-pages", 1024),
        *("--rw", "randwrite", "--requests", 50),
    )
    assert (status, out.startswith("Recommended")) == (0, True)
    assert "2 designs cannot exist, such as bang-slc with 1024 pages" in error


def test_a_setting_that_the_search_would_overrule_is_refused(command):
    status, _, error = command("recommend", "--set", "geometry.pages=8")
    assert (status, "--block-pages" in error) == (2, True)
