"""A zone's states, limits and flash work, by NVMe's rules and by hand."""

import pytest
from small_drives import KIB, small
from zoned_drives import CAPACITY, COUNT, SIZE, ask, zbd, zoned

from gemflash import InputError, Job

PAGE = 4 * KIB
REACH = {
    "empty": [],
    "implicitly_open": [("write", 0, 0, PAGE)],
    "explicitly_open": [("open",)],
    "closed": [("write", 0, 0, PAGE), ("close",)],
    "full": [("write", 0, 0, CAPACITY)],
}
# The Zoned Namespace Command Set's state machine; None is refused.
AFTER = {
    "open": ["explicitly_open"] * 4 + [None],
    "close": [None, "closed", "closed", "closed", None],
    "finish": ["full"] * 5,
    "reset": ["empty"] * 5,
    "offline": [None] * 5,
    "append": ["implicitly_open"] * 2 + ["explicitly_open", "implicitly_open"],
}


def die_total(result, name):
    channels = result["stats"]["channels"]
    return sum(die[name] for each in channels for die in each["dies"])


@pytest.mark.parametrize(
    ("action", "state", "after"),
    [
        (action, *pair)
        for action, states in AFTER.items()
        for pair in zip(REACH, states, strict=False)
    ],
)
def test_a_transition(action, state, after):
    with zoned().open() as drive:
        for step in REACH[state]:
            assert ask(drive, *step).outcome == "ok"
        assert drive.zone(0).state == state
        done = ask(drive, action, size=PAGE * (action == "append"))
        assert done.outcome == ("ok" if after else "bad_transition")
        assert drive.zone(0).state == (after or state)


def test_the_shape_follows_from_the_flash():
    shape = zoned().describe()["zones"]
    # 32 blocks over 1.28, and a block of 12 pages in each of two dies.
    assert (shape["count"], shape["size_bytes"]) == (COUNT, SIZE)
    assert shape["capacity_bytes"] == 2 * 12 * PAGE
    assert shape["usable_bytes"] == COUNT * CAPACITY
    narrow = zoned({"zns.zone_dies": 1}).describe()["zones"]
    assert (narrow["count"], narrow["capacity_bytes"]) == (50, 12 * PAGE)
    large = zoned({"zns.zone_capacity": "192KiB"}).describe()["zones"]
    assert (large["count"], large["size_bytes"]) == (12, 256 * KIB)


def test_a_wrong_request_is_refused_and_counted():
    with zoned({"zns.max_active": 2, "zns.max_open": 1}).open() as drive:
        assert ask(drive, "write", 0, PAGE, PAGE).outcome == "off_pointer"
        assert ask(drive, "write", 0, 0, SIZE).outcome == "zone_boundary"
        assert ask(drive, "write", 0, 0, CAPACITY).outcome == "ok"
        assert ask(drive, "append", 0, 0, PAGE).outcome == "zone_full"
        assert ask(drive, "trim", 0, 0, SIZE).outcome == "unsuitable"
        assert ask(drive, "reset", 0, 0, 2 * SIZE).outcome == "zone_boundary"
        assert ask(drive, "open", 1).outcome == "ok"
        assert ask(drive, "write", 2, 0, PAGE).outcome == "too_many_open"
        assert ask(drive, "close", 1).outcome == "ok"
        assert ask(drive, "write", 2, 0, PAGE).outcome == "ok"
        assert ask(drive, "write", 3, 0, PAGE).outcome == "too_many_active"
        # The zone that a write opened makes way.
        assert ask(drive, "write", 1, 0, PAGE).outcome == "ok"
        assert drive.zone(2) == ("closed", 2 * SIZE, CAPACITY, 2 * SIZE + PAGE)
    result = drive.result
    assert {k: n for k, n in result.zones.errors.items() if n} == {
        **{"off_pointer": 1, "zone_boundary": 2, "zone_full": 1},
        **{"unsuitable": 1, "too_many_open": 1, "too_many_active": 1},
    }
    assert (result.requests.failed, result.zones.closed_for_room) == (7, 1)
    assert [(run["count"], run["state"]) for run in result.zones.runs] == [
        *((1, "full"), (1, "implicitly_open"), (1, "closed"), (22, "empty")),
    ]
    assert "1 requests with off_pointer" in str(result.warnings)


def test_appends_share_a_zone_and_writes_take_turns():
    ends = {}
    for op in ("write", "append"):
        with zoned().open() as drive:
            for page in range(2):
                drive.submit(op, SIZE + page * PAGE * (op == "write"), PAGE)
            offsets = [drive.wait().offset for _ in range(2)]
            ends[op] = drive.now_us
        assert sorted(offsets) == [SIZE, SIZE + PAGE]
    # The two pages are in two dies, on two channels.
    assert ends["write"] == pytest.approx(2 * ends["append"])


@pytest.mark.parametrize("pages", [0, 1, 12, 23])
def test_a_finish_pads_the_rest_and_a_reset_erases(pages):
    times = {"nand.t_prog": "1ms", "nand.t_erase": "4ms"}
    with zoned(times).open() as drive:
        if pages:
            ask(drive, "write", 0, 0, pages * PAGE)
        finish, reset = ask(drive, "finish"), ask(drive, "reset")
    rounds = -(-(24 - pages) // 2) * bool(pages)
    assert finish.latency_us == pytest.approx(1000 * rounds, rel=0.03)
    assert reset.latency_us == pytest.approx(4000 * bool(pages), rel=0.01)
    assert die_total(drive.result, "erases") == 2 * bool(pages)
    assert drive.result.waf == (24 / pages if pages else None)


def test_a_resets_own_time_follows_the_data():
    times = {"zns.reset_latency": "1ms", "zns.reset_time": "8ms"}
    times |= {"zns.reset_unfinished": "3ms", "zns.reset_waits": False}
    with zoned(times).open() as drive:
        for zone in range(2):
            ask(drive, "write", zone, 0, CAPACITY // 4)
        ask(drive, "finish", 1)
        took = [ask(drive, "reset", zone).latency_us for zone in range(3)]
    assert took == [1000 + 2000 + 3000, 1000 + 2000, 1000]
    assert die_total(drive.result, "erases") == 4


def test_a_tail_is_read_from_the_buffer_and_is_never_padded():
    with zoned({"buffer.size": "64KiB"}).open() as drive:
        ask(drive, "write", 0, 0, PAGE + 512, fua=True)
        ask(drive, "flush")
        assert ask(drive, "read", 0, PAGE, 512).latency_us == 0
        assert ask(drive, "read", 0, 0, 512).latency_us > 0
    assert drive.result.stats.ftl.programmed_bytes == PAGE
    assert (drive.result.waf, drive.result.warnings) == (1, [])


def test_a_failed_program_leaves_a_zone_readable_until_it_is_taken_offline():
    with zoned({"nand.program_fail_rate": 1}).open() as drive:
        assert ask(drive, "write", 0, 0, PAGE).outcome == "zone_read_only"
        assert drive.zone(0).state == "read_only"
        assert ask(drive, "read", 0, 0, PAGE).outcome == "ok"
        assert ask(drive, "reset").outcome == "bad_transition"
        assert ask(drive, "offline").outcome == "ok"
        assert ask(drive, "read", 0, 0, PAGE).outcome == "zone_offline"
    assert "1 zones are read-only or offline" in str(drive.result.warnings)


def test_failed_erases_use_up_the_spare_and_then_the_zones():
    with zoned({"nand.erase_fail_rate": 1}, precondition="fill").open() as one:
        outcomes = [ask(one, "reset", zone).outcome for zone in range(9)]
    # There are 32 groups for the 25 zones.
    assert outcomes == ["ok"] * 7 + ["zone_offline"] * 2
    assert one.result.zones.states.offline == 2


def test_an_image_keeps_the_zones_and_their_tails(tmp_path):
    image = tmp_path / "image"
    first = zoned().run(zbd(bs=1536, requests=70), save_image=image)
    with zoned(image=image).open() as drive:
        assert drive.zone(1).write_pointer == SIZE + 6 * 1536
        assert ask(drive, "read", 1, 0, 6 * 1536).outcome == "ok"
    assert drive.result.zones.runs == first.zones.runs
    assert drive.result.requests.unmapped_reads == 0
    with pytest.raises(InputError, match=r"for zns\.zone_size"):
        zoned({"zns.zone_size": "1MiB"}, image=image).run(zbd(requests=1))


def test_a_conventional_part_collects_beside_the_zones():
    drive = zoned({"zns.conventional": "256KiB"}, precondition="steady")
    plain = Job(rw="randrw", bs="4k", requests=3000)
    result = drive.run([plain, zbd(rw="rw", requests=3000)])
    assert result.requests.failed == result.requests.unmapped_reads == 0
    assert result.jobs[0]["waf"] > 1.01 * result.jobs[1]["waf"]
    assert result.stats.ftl.programmed_bytes == PAGE * die_total(
        result, "programs"
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"zns.zone_dies": 3}, "zns.zone_dies: 2 dies do not divide"),
        ({"zns.zone_capacity": "6KiB"}, "multiple of 4KiB"),
        ({"zns.zone_capacity": "1GiB"}, "no room for a zone"),
        ({"zns.zone_size": "96KiB"}, "such as 128KiB"),
        ({"zns.max_open": 3, "zns.max_active": 2}, "at most the 2"),
        ({"zns.conventional": "64KiB"}, "multiple of the zone size"),
        ({"zns.conventional": "1GiB"}, "no block for the zones"),
        ({"fdp.handles": 2}, "zoned places no data"),
    ],
)
def test_a_shape_that_cannot_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        zoned(changes)


def test_a_drive_without_zones_says_so():
    with small().open() as drive:
        with pytest.raises(InputError, match=r"ftl\.mapping to zoned"):
            drive.submit("reset")
        with pytest.raises(InputError, match=r"ftl\.mapping to zoned"):
            drive.zone(0)
