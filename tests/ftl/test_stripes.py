"""Groups that span dies, their parity, and dies that fail."""

import pytest
from small_drives import small, writes

from gemflash import Drive, InputError, Job

FOUR_DIES = {"geometry.channels": 2, "geometry.ways": 2, "ftl.stripe_dies": 0}
PARITY = FOUR_DIES | {"ftl.parity": 1}
NOISY = {
    "ecc.type": "bch",
    "ecc.codeword": 512,
    "ecc.strength": 8,
    "errors.model": "fixed",
    "errors.rate": 6e-4,
}


def read_all(drive, **keys):
    return Job(rw="read", size=drive.capacity, **keys)


def programs_by_die(result):
    return [
        die["programs"]
        for channel in result.stats["channels"]
        for die in channel["dies"]
    ]


@pytest.mark.parametrize(("dies", "units"), [(1, 16), (2, 32), (0, 64)])
def test_a_group_has_a_block_of_each_die_and_costs_no_capacity(dies, units):
    drive = small(FOUR_DIES | {"ftl.stripe_dies": dies})
    assert drive.describe()["units_per_group"] == units
    assert drive.capacity == 4 * 400 * 4096


def test_parity_takes_one_die_in_four_from_the_capacity():
    assert small(PARITY).capacity == 3 * 400 * 4096


def test_every_three_pages_are_followed_by_one_of_parity():
    result = small(PARITY, precondition="empty").run(writes(48, rw="write"))
    assert programs_by_die(result) == [16] * 4
    assert result.stats.ftl.parity_units == 16
    assert result.waf == pytest.approx(4 / 3)


def test_the_dies_of_a_stripe_share_all_work_whatever_is_written():
    changes = {"ftl.over_provisioning": 0.2, "geometry.blocks": 64}
    job = writes(20_000, iodepth=16, blockalign="16k", size="25%")
    result = small(FOUR_DIES | changes).run(job)
    programs = programs_by_die(result)
    assert max(programs) - min(programs) <= 2


@pytest.mark.parametrize("start", ["fill", "steady", "workload"])
@pytest.mark.parametrize("die", range(4))
def test_a_dead_die_is_rebuilt_under_the_oracle(die, start):
    dead = {"failure.dies": die, "failure.time": "100ms"}
    drive = small(PARITY | dead, precondition=start)
    result = drive.run(
        [writes(3000, iodepth=8), read_all(drive, stonewall=True)]
    )
    assert result.requests.failed == result.stats.ftl.lost_units == 0
    assert result.stats.ftl.rebuilt_reads > 1200 / 5
    assert any("rebuilt from parity" in one for one in result.warnings)


def test_a_rebuild_reads_the_three_other_dies():
    drive = small(PARITY | {"failure.dies": 0})
    result = drive.run(read_all(drive))
    reads = [d["reads"] for c in result.stats["channels"] for d in c["dies"]]
    # Each die has 300 of the 1,200 units, and helps with die 0's 300.
    assert reads == [300, 600, 600, 600]
    assert result.breakdown_us["retry"] > 75 / 4


def test_without_parity_a_dead_die_loses_its_share():
    drive = small(FOUR_DIES | {"failure.dies": 2})
    assert drive.run(read_all(drive)).requests.failed == 400


def test_parity_cannot_make_up_for_two_dies():
    drive = small(PARITY | {"failure.dies": [0, 3]})
    assert drive.run(read_all(drive)).requests.failed == 600


def test_an_uncorrectable_page_is_rebuilt_unless_a_neighbour_is_too():
    bare, guarded = (
        drive.run(read_all(drive))
        for drive in (small(FOUR_DIES | NOISY), small(PARITY | NOISY))
    )
    chance = bare.requests.failed / bare.requests.completed
    assert 0.005 < chance < 0.1
    lost = guarded.requests.failed
    tried = lost + guarded.stats.ftl.rebuilt_reads
    assert tried == pytest.approx(chance * 1200, rel=0.5)
    assert lost / tried < 3 * (1 - (1 - chance) ** 3) + 0.1


def test_an_image_brings_its_own_stripes(tmp_path):
    image = tmp_path / "image"
    small(PARITY).run(writes(2000), save_image=image)
    drive = small(FOUR_DIES | {"ftl.stripe_dies": 1}, image=image)
    assert drive.capacity == 3 * 400 * 4096
    result = drive.run(read_all(drive))
    assert (result.drive.ftl.stripe_dies, result.drive.ftl.parity) == (4, 1)
    assert any("ftl.stripe_dies is 4, not 1" in one for one in result.warnings)


def test_an_image_of_other_stripes_order_is_refused(tmp_path):
    small(FOUR_DIES).save_image(image := tmp_path / "image")
    drive = small(FOUR_DIES | {"ftl.allocation_order": "WCDP"}, image=image)
    with pytest.raises(InputError, match=r"CWDP for ftl\.allocation_order"):
        drive.run(writes(1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ftl.stripe_dies": 3}, "4 dies do not divide into stripes of 3"),
        ({"ftl.stripe_dies": 8}, "4 dies do not divide into stripes of 8"),
        ({"ftl.stripe_dies": 1, "ftl.parity": 1}, "no room for parity"),
        ({"ftl.parity": 1, "ftl.copyback": True}, "cannot be added to the"),
        ({"failure.dies": 4}, "there is no die 4"),
        ({"ftl.pacing": "gentle"}, "ftl.pacing: .*credit"),
    ],
)
def test_what_cannot_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small(FOUR_DIES | changes)


@pytest.mark.parametrize(
    ("preset", "capacity"),
    # As the release gave them.
    [
        ("tlc-nvme", 1028082708480),
        ("qlc-nvme", 2056165416960),
        ("low-latency-slc", 240068038656),
        ("samsung-980pro", 1000225947648),
        ("wd-zn540", 1029587951616),
    ],
)
def test_the_present_day_presets_stripe_and_keep_their_capacity(
    preset, capacity
):
    drive = Drive(preset)
    assert drive.capacity == capacity
    assert drive.facts["stripe_dies"] == drive.facts["dies"]
    assert drive.settings["ftl.pacing"] == "credit"
