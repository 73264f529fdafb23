"""Making a guest, from an archive of small packages with Ubuntu's layout."""

import hashlib
import platform
import shutil
import subprocess

import pytest
from guest_files import fill, tarball

from gemflash.guest import debian
from gemflash.guest.debian import Archive, check_host
from gemflash.guest.isa import ARM, RISCV, X86
from gemflash.guest.kernel import unpack_kernel
from gemflash.guest.tools import PACKAGES, PROGRAMS, copy_programs
from gemflash.support.errors import InputError

needs_apt = pytest.mark.skipif(
    not shutil.which("apt-get"), reason="no apt-get: not Debian or Ubuntu"
)


def publish(archive, component, architecture, packages, sources=()):
    """Writes the packages of one component of "noble", and their lists."""
    lists = {f"binary-{architecture}/Packages": "", "source/Sources": ""}
    for name, (depends, files) in packages.items():
        control = (
            f"Package: {name}\nVersion: 1.0\nArchitecture: {architecture}\n"
            f"Maintainer: none\nDescription: none\n{depends}"
        )
        tree = archive / "trees" / name
        fill(tree, {"DEBIAN/control": control.encode(), **files})
        deb = archive / f"{name}_1.0_{architecture}.deb"
        subprocess.run(["dpkg-deb", "-b", tree, deb], check=True)
        data = deb.read_bytes()
        lists[f"binary-{architecture}/Packages"] += (
            f"{control}Filename: {deb.name}\nSize: {len(data)}\n"
            f"SHA256: {hashlib.sha256(data).hexdigest()}\n\n"
        )
    for name, file, data in sources:
        (archive / file).write_bytes(data)
        lists["source/Sources"] += (
            f"Package: {name}\nVersion: 1.0\nDirectory: .\nChecksums-Sha256:\n"
            f" {hashlib.sha256(data).hexdigest()} {len(data)} {file}\n\n"
        )
    texts = {name: text.encode() for name, text in lists.items()}
    fill(archive / "dists/noble" / component, texts)


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """The main archive, for amd64, and the one for other architectures."""
    folder = tmp_path_factory.mktemp("ubuntu")
    main, ports = folder / "main", folder / "ports"
    (folder / "a.c").write_text("int main(void) { return 0; }")
    program = folder / "program"
    subprocess.run(["cc", folder / "a.c", "-o", program], check=True)
    elf = program.read_bytes()
    libraries = {
        f"usr/lib/{X86.triplet}/{name}": elf.replace(
            b"libc.so.6", b"ld.so.two"
        )
        for name in ("libc.so.6", "ld.so.two")
    }
    source = "usr/src/linux-source-6.8.0/linux-source-6.8.0.tar.bz2"
    kernel = tarball("bz2", {"linux-source-6.8.0/Makefile": b"VERSION = 6"})
    others = {f"usr/sbin/{name}": elf for name in PROGRAMS[1:]}
    publish(
        *(main, "main", "amd64"),
        {
            "linux-source": ("Depends: linux-source-6.8.0\n", {}),
            "linux-source-6.8.0": ("", {source: kernel}),
            **dict.fromkeys([*PACKAGES[2:], "libaio-dev"], ("", {})),
            "e2fsprogs": (
                "Depends: libc6\n",
                {"etc/mke2fs.conf": b"", **others},
            ),
            "libc6": ("", libraries),
        },
    )
    applets = b"[\0[[\0ash\0mke2fs\0sh\0\0other"
    fio = tarball("xz", {"fio-3.36/configure": b"fio's"})
    publish(
        *(main, "universe", "amd64"),
        {"busybox": ("", {"usr/bin/busybox": elf + applets})},
        [("fio", "fio_3.36.orig.tar.xz", fio)],
    )
    publish(ports, "main", "arm64", {"libc6": ("", {"ported": b""})})
    return main, ports


@pytest.fixture
def ubuntu(archives, tmp_path, monkeypatch):
    """Makes apt's sources those lines, on a machine that says it is noble."""
    sources, config = tmp_path / "sources.list", tmp_path / "apt.conf"
    config.write_text(
        f'Dir::Etc::sourcelist "{sources}"; Dir::Etc::sourceparts "-";\n'
        'APT::Sandbox::User "root";\n'
        # The archive is this test's own, and nobody has signed it.
        'Acquire::AllowInsecureRepositories "true";\n'
        'APT::Get::AllowUnauthenticated "true";\n'
    )
    monkeypatch.setenv("APT_CONFIG", str(config))
    monkeypatch.delenv("GEMFLASH_ARCHIVE", raising=False)
    release = {"ID": "ubuntu", "VERSION_CODENAME": "noble"}
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release)

    def use(*lines):
        text = "".join(f"deb {line}\n" for line in lines)
        sources.write_text(text.format(*archives))

    use("[arch=amd64] file:{0} noble main restricted universe")
    return use


@needs_apt
def test_ubuntus_kernel_source_is_found(ubuntu, tmp_path):
    tree = unpack_kernel(Archive(tmp_path / "apt"), tmp_path)
    assert (tree / "Makefile").read_text() == "VERSION = 6"


@needs_apt
def test_ubuntus_programs_are_found_in_universe_and_usr(ubuntu, tmp_path):
    archive, root = Archive(tmp_path / "apt", X86), tmp_path / "root"
    copy_programs(archive, tmp_path / "debs", root, X86)
    names = {file.name: file for file in (root / "bin").iterdir()}
    assert names.keys() > {*PROGRAMS, "[", "ash", "mkfs.ext4"}
    assert names["sh"].resolve() == names["busybox"]
    assert "other" not in names and not names["mke2fs"].is_symlink()
    assert (root / "lib" / X86.triplet / "ld.so.two").exists()
    archive.unpack_source("fio", tmp_path / "fio")
    assert (tmp_path / "fio/configure").read_text() == "fio's"
    archive.note_versions(["busybox"], root)
    assert (root / "packages.txt").read_text() == "busybox 1.0\n"


@needs_apt
def test_a_missing_component_is_named(ubuntu, tmp_path):
    ubuntu("file:{0} noble main")
    with pytest.raises(InputError, match=r"no package busybox.*universe"):
        Archive(tmp_path / "apt").unpack(PACKAGES, tmp_path)


@needs_apt
def test_other_architectures_come_from_ports(
    ubuntu, archives, tmp_path, monkeypatch
):
    def has_the_port(name):
        folder = tmp_path / name
        Archive(folder / "apt", ARM).unpack(["libc6"], folder)
        return (folder / "ported").exists()

    with pytest.raises(InputError, match=r"arm64 .*GEMFLASH_ARCHIVE.*ports"):
        has_the_port("neither")
    with monkeypatch.context() as patch:
        patch.setenv("GEMFLASH_ARCHIVE", f"file:{archives[1]} noble main")
        assert has_the_port("named")
    ubuntu("file:{0} noble main", "[arch=arm64] file:{1} noble main")
    assert has_the_port("listed")


@needs_apt
@pytest.mark.parametrize("isa", [ARM, RISCV], ids=["arm", "riscv"])
def test_a_missing_compiler_is_named(monkeypatch, isa):
    which = shutil.which
    monkeypatch.setattr(
        debian.shutil, "which", lambda n: None if "gnu" in n else which(n)
    )
    with pytest.raises(InputError, match=f"install .*gcc-{isa.triplet}"):
        check_host(isa)
