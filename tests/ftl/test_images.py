"""Starting states, and drive images."""

import gzip
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import (
    each_ftl,
    ftl_name,
    maybe_striped,
    mixed_jobs,
    random_settings,
    small,
    writes,
)

from gemflash import Drive, InputError, Job

READ_ALL = Job(rw="read", size="100%")


@pytest.fixture
def image(tmp_path):
    path = tmp_path / "aged.image"
    small().run(writes(2000), save_image=path)
    return path


@pytest.mark.parametrize(
    ("start", "unmapped"), [("empty", 400), ("fill", 0), ("steady", 0)]
)
def test_what_each_start_maps(start, unmapped):
    result = small(precondition=start).run(READ_ALL)
    assert result.requests.unmapped_reads == unmapped


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=60)
@given(seed=st.integers(0, 2**32))
def test_a_saved_start_runs_exactly_as_the_original(
    tmp_path_factory, ftl, seed
):
    path = tmp_path_factory.mktemp("images") / "start"
    rng = Random(seed)
    chosen = maybe_striped(seed, random_settings(rng) | ftl, ftl)
    start = rng.choice(["empty", "fill", "steady"])
    original = Drive("reference", chosen, precondition=start, verify=True)
    original.save_image(path)
    jobs = mixed_jobs(rng, 1500)
    loaded = Drive("reference", chosen, image=path, verify=True)
    assert (
        loaded.run(jobs, requests=1500).stats
        == original.run(jobs, requests=1500).stats
    )


@pytest.mark.parametrize("ftl", each_ftl(), ids=ftl_name)
@settings(max_examples=40)
@given(seed=st.integers(0, 2**32))
def test_a_used_drive_keeps_its_map_and_goes_on(tmp_path_factory, ftl, seed):
    path = tmp_path_factory.mktemp("images") / "used"
    rng = Random(seed)
    chosen = maybe_striped(seed, random_settings(rng) | ftl, ftl)
    jobs = mixed_jobs(rng, 1500)
    before = Drive("reference", chosen).run(
        jobs, requests=1500, save_image=path
    )
    loaded = Drive("reference", chosen, image=path, verify=True)
    after = loaded.run([(0, "read", 0, 512)])
    assert after.stats.ftl.valid_units == before.stats.ftl.valid_units
    assert loaded.run(jobs, requests=1500).requests.completed == 1500


def test_wear_is_kept(tmp_path):
    path, frail = tmp_path / "worn", {"nand.endurance": 8}
    assert small(frail).run(writes(900), save_image=path).requests.failed == 0
    assert small(frail, image=path).run(writes(1500)).stats.ftl.read_only


def test_times_and_policies_may_change(image):
    changed = {"nand.t_read": "10us", "ftl.gc": "fifo", "buffer.size": "1MiB"}
    result = small(changed, image=image).run(Job(rw="randrw", requests=3000))
    assert (result.requests.completed, result.precondition) == (3000, "image")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("geometry.blocks", 33),
        ("ftl.over_provisioning", 0.5),
        ("ftl.mapping", "demand"),
        ("wear.pe_cycles", 5),
    ],
)
def test_an_image_of_another_drive_is_refused_by_key(image, key, value):
    with pytest.raises(InputError, match=f"aged.image: .* for {key}"):
        small({key: value}, image=image).run(READ_ALL)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:25], "truncated"),
        (lambda data: data + b"x", "damaged"),
        (
            lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
            "damaged",
        ),
        (lambda data: data[:20] + b"\x09" + data[21:], "version 9"),
        (lambda data: b"", "not a gemflash drive image"),
        (lambda data: b"blocks = 3\n" * 9, "not a gemflash drive image"),
    ],
)
def test_a_spoilt_image_is_refused_with_the_reason(image, spoil, reason):
    image.write_bytes(spoil(image.read_bytes()))
    with pytest.raises(InputError, match=reason):
        small(image=image).run(READ_ALL)


def test_a_run_that_fails_leaves_the_old_image(image):
    saved = image.read_bytes()
    with pytest.raises(ZeroDivisionError):
        small(victim_policy=lambda _: 1 // 0).run(
            writes(999), save_image=image
        )
    assert image.read_bytes() == saved
    assert list(image.parent.iterdir()) == [image]


def test_a_place_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    with pytest.raises(InputError, match="save_image: cannot write in"):
        small().run(READ_ALL, save_image=tmp_path / "absent" / "image")


def test_an_image_of_version_1_still_opens(tmp_path):
    """It is of small(), after 2000 writes and a trim of ten units."""
    packed = Path(__file__).with_name("version-1.image.gz").read_bytes()
    (tmp_path / "old").write_bytes(gzip.decompress(packed))
    drive = small(image=tmp_path / "old")
    assert drive.run(READ_ALL).requests.unmapped_reads == 10
    assert drive.run(Job(rw="randrw", requests=3000)).requests.failed == 0


def test_one_whose_map_is_still_a_hash_table_opens_too(tmp_path):
    """It is of a filled drive, after 60 writes and a trim of ten units."""
    stored = Path(__file__).with_name("version-1-sparse.image.gz")
    (tmp_path / "old").write_bytes(gzip.decompress(stored.read_bytes()))
    larger = {"geometry.blocks": 256, "geometry.pages": 512}
    for name in "old", "new":
        result = small(larger, image=tmp_path / name).run(
            Job(rw="read", bs="4k", size="4m"), save_image=tmp_path / "saved"
        )
        assert result.requests.unmapped_reads == 10
        (tmp_path / "saved").rename(tmp_path / "new")


def test_a_large_steady_start_is_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))
    direct = small(precondition="steady").run(writes(500))
    monkeypatch.setattr("gemflash.starts._LEAST_UNITS", {"steady": 1})
    for changes in {}, {"nand.t_read": "75000ns"}:
        drive = small(changes, precondition="steady")
        assert drive.run(writes(500)).stats == direct.stats
    assert len(list(tmp_path.glob("steady-*"))) == 1
    small({"ftl.gc": "fifo"}, precondition="steady").run(writes(1))
    assert len(list(tmp_path.glob("steady-*"))) == 2


def test_a_filled_drive_of_64_tib_needs_no_tables():
    drive = Drive(
        "reference",
        {
            "geometry.pages": 16384,
            "geometry.page_size": "16KiB",
            "ftl.mapping_unit": "4KiB",
        },
        verify=True,
    )
    assert drive.facts["physical_bytes"] == 64 << 40
    result = drive.run(Job(rw="randrw", iodepth=32, requests=2000))
    assert (result.requests.completed, result.warnings) == (2000, [])
