"""Guests in the cache: packing, installing, and finding an older one."""

import json

import pytest
from guest_files import fill, tarball

from gemflash.guest import bundle
from gemflash.guest.isa import ARM
from gemflash.guest.kernel import default_kernel
from gemflash.guest.loader import default_loader
from gemflash.launch.checkpoints import kernel_of
from gemflash.support.cache import fingerprint


@pytest.fixture
def packed(gemflash, tmp_path, monkeypatch):
    """An Arm guest of small files, packed from a cache of its own."""
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path / "here"))
    folders = bundle._folders(ARM)
    fill(folders["kernel"], {"vmlinux": b"k", "packages.txt": b"linux 6\n"})
    fill(folders["loader"], {"loader.elf": b"l"})
    fill(folders["tools"], {"bin/busybox": b"b"})
    (folders["tools"] / "bin/sh").symlink_to("busybox")
    done = gemflash("guest", "pack", "--isa=arm", tmp_path / "a guest")
    assert (done.returncode, done.stdout) == (0, "arm: linux 6\n")
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path / "there"))
    return tmp_path / "a guest"


def test_an_installed_guest_needs_nothing_made(gemflash, packed, monkeypatch):
    assert gemflash("guest", "install", packed).stdout == "arm: installed\n"
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert bundle.make(ARM) == ["linux 6"]
        assert default_loader(ARM).read_bytes() == b"l"
    assert (bundle._folders(ARM)["tools"] / "bin/sh").is_symlink()
    default_kernel(ARM).write_bytes(b"a checkpoint's")
    assert "kept" in gemflash("guest", "install", packed).stdout
    assert default_kernel(ARM).read_bytes() == b"a checkpoint's"


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda data: data[: len(data) // 2], "guest pack wrote"),
        (lambda _: b"words", "not in gzip format"),
        (lambda _: tarball("gz", {"other": b""}), "no whole guest"),
        (
            lambda _: tarball(
                "gz",
                {"guest.json": b'{"format": "gemflash guest", "version": 2}'},
            ),
            "version 2",
        ),
    ],
    ids=["cut", "text", "other", "newer"],
)
def test_a_bad_file_installs_nothing(gemflash, packed, change, words):
    packed.write_bytes(change(packed.read_bytes()))
    done = gemflash("guest", "install", packed)
    assert done.returncode == 2 and words in done.stderr
    assert not packed.with_name("there").exists()


def test_a_checkpoint_finds_the_kernel_of_an_older_gemflash(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("GEMFLASH_CACHE", str(tmp_path))
    fill(tmp_path, {"kernel-1/vmlinux": b"new", "kernel-2/vmlinux": b"old"})
    old = tmp_path / "kernel-2/vmlinux"
    manifest = {"version": 1, "--kernel": fingerprint([old])}
    (tmp_path / "gemflash.json").write_text(json.dumps(manifest))
    assert kernel_of(tmp_path) == old
