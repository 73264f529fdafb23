"""Several namespaces on one drive."""

import struct

import pytest
from nvme.driver import (
    ALL,
    FUA,
    PAGE,
    Admin,
    Host,
    Io,
    Status,
    extent,
    noise,
    number,
)

from gemflash.support.errors import InputError


@pytest.fixture
def three():
    # On an ideal link a format takes no time, so nothing can overlap it.
    return Host({"host.link": "pcie3x4"}, namespaces=3).start()


def contents(host):
    """Each namespace's first 4 KiB, in whatever format it has."""
    found = []
    for host.nsid in (1, 2, 3):
        page = host.identify(0)
        host.block = 2 ** page[130 + 4 * page[26]]
        found.append((host.block, host.read(0, PAGE // host.block)))
    return found


def test_identify_lists_them_with_their_own_identifiers(three):
    assert number(three.identify(1), 516, 4) == 3
    assert three.identify(2, 0)[:16] == struct.pack("<4I", 1, 2, 3, 0)
    assert three.identify(2, 2)[:8] == struct.pack("<2I", 3, 0)
    guids = [three.identify(0, nsid)[104:120] for nsid in (1, 2, 3)]
    assert guids == [three.identify(3, nsid)[4:20] for nsid in (1, 2, 3)]
    assert len(set(guids)) == 3
    three.admin(Admin.IDENTIFY, 0, nsid=4, expect=Status.NAMESPACE)
    three.io(Io.READ, nsid=4, expect=Status.NAMESPACE)


def test_the_most_namespaces_fill_one_list():
    listed = Host(namespaces=1024).enable().identify(2, 0)
    assert listed == struct.pack("<1024I", *range(1, 1025))


def test_they_divide_the_drive_in_whole_units(host, three):
    size = host.blocks() // 3 // 8 * 8
    for three.nsid in (1, 2, 3):
        assert three.blocks() == size
        three.write(size - 1, noise(512, three.nsid))
        three.write(size - 1, noise(1024), expect=Status.LBA_RANGE)
        three.deallocate((size, 8), expect=Status.LBA_RANGE)
        three.deallocate((0, 8))
    starts = [first for _, first, *_ in three.drive_commands()]
    assert starts == [size - 1, 0, 2 * size - 1, size, 3 * size - 1, 2 * size]
    for three.nsid in (1, 2, 3):
        assert three.read(size - 1, 1) == noise(512, three.nsid)


def test_a_format_touches_one_or_all(three, tmp_path):
    data = noise(PAGE)
    for three.nsid in (1, 2, 3):
        three.write(0, data)
    three.admin(Admin.FORMAT, 1, nsid=2)
    three = three.restored(str(tmp_path / "file"))
    three.bench.resume_fetching()
    assert contents(three) == [(512, data), (PAGE, bytes(PAGE)), (512, data)]
    three.admin(Admin.FORMAT, 1, nsid=ALL)
    assert contents(three) == [(PAGE, bytes(PAGE))] * 3


def test_a_format_excludes_only_its_own_namespaces_io(three):
    three.eagerness = 1
    three.submit(1, Io.WRITE, *extent(0, 8, FUA), nsid=1)
    three.run(until=three.drive_commands)
    formats = [three.submit(0, Admin.FORMAT, nsid=n) for n in (1, ALL, 2)]
    three.run(until=three.drive_commands)
    reads = [three.submit(1, Io.READ, nsid=nsid) for nsid in (2, 3)]
    status = {e.id: e.status for e in three.finish(0) + three.finish(1)}
    assert [status[sent] for sent in formats + reads] == [
        *(Status.SEQUENCE, Status.SEQUENCE, Status.SUCCESS),
        *(Status.FORMATTING, Status.SUCCESS),
    ]


def test_a_disk_image_is_the_first_namespace(tmp_path):
    image = tmp_path / "disk.img"
    image.write_bytes(noise(PAGE))
    host = Host(namespaces=3, contents=image, write_through=True).start()
    host.admin(Admin.FORMAT, nsid=3)
    host.nsid = 2
    host.write(0, noise(PAGE, 2))
    expected = [noise(PAGE), noise(PAGE, 2), bytes(PAGE)]
    assert [data for _, data in contents(host)] == expected
    assert image.read_bytes() == noise(PAGE)


def test_a_drive_too_small_for_them_says_so():
    tiny = {"geometry.pages": "4", "geometry.blocks": "32"}
    units = Host(tiny).enable().blocks() // 8
    assert Host(tiny, namespaces=units).enable().blocks() == 8
    with pytest.raises(InputError, match=f"nvme.namespaces: .* only {units}$"):
        Host(tiny, namespaces=units + 1)
