"""--shrink keeps a drive's dies, blocks and effective spare."""

import json

import pytest

from gemflash import Drive, InputError, Job
from gemflash.settings.config import presets


@pytest.mark.parametrize("factor", [2, 16])
@pytest.mark.parametrize(
    "preset", [name for name in presets() if Drive(name).facts["blocks"] > 300]
)
def test_only_the_capacity_changes(preset, factor):
    full, shrunk = Drive(preset), Drive(preset, shrink=factor)
    assert shrunk.capacity == pytest.approx(full.capacity / factor, rel=0.03)
    for fact in "dies", "group_bytes", "t_erase_ps":
        assert shrunk.facts[fact] == full.facts[fact]
    spare = "effective_over_provisioning"
    # A zoned drive's spare is a whole number of zones.
    step = 1 / shrunk.facts.get("zones", 1e4)
    assert shrunk.describe()[spare] == pytest.approx(
        full.describe()[spare], abs=step
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"ftl.pacing": "none"},
        {"ftl.stripe_dies": 4, "ftl.parity": 1},
        {"ftl.gc_free_blocks": 3, "nand.bad_blocks": 20},
        {"nand.erase_fail_rate": 1e-6, "ftl.over_provisioning": "28%"},
        {"ftl.mapping": "demand"},
        {"ftl.separation": "hot-cold"},
        {"fdp.handles": 2},
        {"fdp.handles": 3, "fdp.persistent": "1"},
    ],
)
def test_whatever_takes_from_the_spare_is_allowed_for(changes):
    full, shrunk = (Drive(None, changes, shrink=n).describe() for n in (1, 16))
    spare = "effective_over_provisioning"
    assert shrunk[spare] == pytest.approx(full[spare], abs=1e-4)


def test_a_cached_map_keeps_its_share():
    changes = {"ftl.mapping": "demand", "ftl.map_cache": "64MiB"}
    cache = Drive(None, changes, shrink=16).settings["ftl.map_cache"]
    assert int(cache) == 4 << 20


def test_a_result_gives_the_shrunken_drive(command):
    status, out, _ = command("run", "--shrink", 16, "--requests", 9, "--json")
    result = json.loads(out)
    assert status == 0
    again = Drive(settings=result["drive"])
    assert again.capacity == result["capacity"]["capacity_bytes"] < 2**36


@pytest.mark.parametrize(
    ("factor", "distribution", "warned"),
    [
        (4, "zipf:1.1", 0),
        (16, "random", 0),
        (16, "zipf:1.1", 1),
        (64, "random", 1),
    ],
)
def test_too_few_groups_for_the_writes_are_warned_of(
    factor, distribution, warned
):
    drive = Drive(
        None, {"geometry.pages": 24}, precondition="steady", shrink=factor
    )
    job = Job(rw="randwrite", random_distribution=distribution, requests=9000)
    found = drive.run(job).warnings
    assert sum("skewed writes" in one for one in found) == warned


@pytest.mark.parametrize(
    "factor", [0, 0.5, -1, float("nan"), float("inf"), "9"]
)
def test_a_bad_factor_is_refused(factor):
    with pytest.raises(InputError, match="shrink: cannot use"):
        Drive(shrink=factor)


def test_too_much_is_refused_with_the_most_that_works():
    with pytest.raises(InputError, match="use at most 169"):
        Drive(shrink=170)
    assert Drive(shrink=169).capacity > 0
