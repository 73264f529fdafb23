"""A raw disk image as the drive's contents."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nvme.driver import PAGE, Admin, Host, Io, extent, noise

from gemflash.support.errors import InputError, RunError

# It ends within a block.
IMAGE = noise(5 * PAGE + 700, 9)


@pytest.fixture
def image(tmp_path):
    path = tmp_path / "disk.img"
    path.write_bytes(IMAGE)
    return path


@pytest.mark.parametrize("write_through", [False, True])
@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["write", "blank", "zeroes"]),
            st.integers(0, 50),
            st.integers(1, 14),
        ),
        max_size=8,
    )
)
def test_writes_lie_over_the_image(image, write_through, operations):
    image.unlink()
    image.write_bytes(IMAGE)
    host = Host(contents=image, write_through=write_through).start()
    model = bytearray(IMAGE.ljust(64 * 512, b"\0"))
    for kind, first, count in operations:
        size = 512 * count
        data = noise(size, first) if kind == "write" else bytes(size)
        if kind == "zeroes":
            host.io(Io.WRITE_ZEROES, *extent(first, count))
        else:
            host.write(first, data)
        model[512 * first : 512 * first + size] = data
    assert host.read(0, 64) == model
    assert host.read(3, 41) == model[3 * 512 : 44 * 512]
    if write_through:
        assert image.read_bytes().ljust(len(model), b"\0") == model
    else:
        assert image.read_bytes() == IMAGE


def test_the_image_takes_no_memory_and_a_format_spares_it(image):
    host = Host(contents=image).start()
    assert host.read(0, 40) == IMAGE[: 5 * PAGE]
    assert host.bench.stats()["stored_bytes"] == 0
    host.admin(Admin.FORMAT)
    assert host.read(0, 48) == bytes(6 * PAGE)
    assert image.read_bytes() == IMAGE


def test_an_image_may_fill_the_drive_but_no_more(image):
    blocks = Host().enable().blocks()
    os.truncate(image, blocks * 512)
    assert Host(contents=image).start().read(blocks - 1, 1) == bytes(512)
    os.truncate(image, blocks * 512 + 1)
    with pytest.raises(InputError, match=r"disk.img: .*use a larger drive"):
        Host(contents=image)


def test_what_cannot_serve_is_refused_by_name(image, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "qcow").write_bytes(b"QFI\xfb" + bytes(100))
    for name, cause in [
        ("absent", "No such file"),
        (".", "regular file"),
        ("pipe", "regular file"),
        ("qcow", "qemu-img convert"),
    ]:
        with pytest.raises(InputError, match=f"{tmp_path / name}: .*{cause}"):
            Host(contents=tmp_path / name)
    with pytest.raises(InputError, match=r"nvme.keep_data"):
        Host(contents=image, keep_data="false")


def test_drives_share_an_image_only_if_none_writes_to_it(image):
    first, second = (Host(contents=image).start() for _ in range(2))
    first.write(0, noise(512))
    assert second.read(0, 1) == IMAGE[:512]
    with pytest.raises(InputError, match="another drive is using"):
        Host(contents=image, write_through=True)


def test_an_image_that_shrinks_fails_the_run(image):
    host = Host(contents=image).start()
    os.truncate(image, 100)
    with pytest.raises(RunError, match=r"disk.img: .*shrunk"):
        host.read(0, 1)


@pytest.mark.parametrize("write_through", [False, True])
def test_a_checkpoint_needs_the_same_bytes(image, tmp_path, write_through):
    file, moved = str(tmp_path / "checkpoint"), tmp_path / "moved.img"
    os.truncate(image, 2 << 20)  # a hole, which the copy fills
    host = Host(contents=image, write_through=write_through).start()
    host.write(1, noise(512))
    host.write(3000, noise(512))
    host.deallocate((8, 8))
    expected = host.read(0, 48)
    shutil.copyfile(image, moved)
    twin = host.restored(file, contents=moved, write_through=False)
    twin.bench.resume_fetching()
    assert twin.read(0, 48) == expected
    assert twin.read(3000, 1) == noise(512)
    with moved.open("r+b") as opened:
        opened.seek(1 << 20)
        opened.write(b"x")
    with pytest.raises(InputError, match=r"moved.img: .*has changed since"):
        host.restored(file, contents=moved, write_through=False)
    with pytest.raises(InputError, match=r"had the disk image .*disk.img"):
        host.restored(file, contents=None)


def test_a_checkpoint_refuses_to_lose_writes(image, tmp_path):
    file, other = str(tmp_path / "checkpoint"), tmp_path / "other.img"
    shutil.copyfile(image, other)
    with pytest.raises(InputError, match="use copy-on-write"):
        Host(contents=image).restored(file, contents=other, write_through=True)
    with pytest.raises(InputError, match="had no disk image"):
        Host().restored(file, contents=image)
