"""Gathers the guest's programs, and the libraries they load, in one tree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from ..support.cache import cached, fingerprint
from ..support.errors import RunError
from ..support.steps import job_count, run_step
from .debian import Archive, check_host, named_archive
from .isa import X86, Isa

PACKAGES = ["busybox", "e2fsprogs", "nvme-cli", "util-linux", "btrfs-progs"]
PROGRAMS = ["busybox", "mke2fs", "e2fsck", "nvme", "blkzone", "mkfs.btrfs"]
MKE2FS_NAMES = ["mkfs.ext2", "mkfs.ext3", "mkfs.ext4"]
M5_SOURCES = sorted(Path(__file__).parent.glob("*.[ch]"))
# Of the x86 guest. Programs written for 0.1.0 may use these two.
LIBRARIES = f"lib/{X86.triplet}"
LOADER = Path(X86.linker).name


def _find(root: Path, folders: list[str], name: str) -> Path:
    for folder in folders:
        for path in (root / folder / name, root / "usr" / folder / name):
            if path.exists():
                return path
    raise RunError(f"the distribution's packages hold no {name}")


def _needed(program: Path) -> list[str]:
    dynamic = subprocess.check_output(["readelf", "-d", program], text=True)
    return re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)


def _copy_libraries(program: Path, debs: Path, root: Path, isa: Isa) -> None:
    folder = f"lib/{isa.triplet}"
    for name in _needed(program):
        if not (target := root / folder / name).exists():
            shutil.copy(_find(debs, [folder], name), target)
            _copy_libraries(target, debs, root, isa)


def _applets(busybox: Path) -> list[str]:
    """From its own table of names, as this machine may not be able to run it.

    The table is sorted, so it starts with the applets [ and [[.
    """
    table = re.search(rb"\[\0\[\[\0([\w.-]+\0)+", busybox.read_bytes())
    if not table:
        raise RunError("the distribution's busybox has no table of applets")
    return table[0].decode().split("\0")[:-1]


def copy_programs(archive: Archive, debs: Path, root: Path, isa: Isa) -> None:
    """Fills `root` with the programs that come as they are packaged."""
    archive.unpack([*PACKAGES, "libaio-dev"], debs)
    linker, libraries = root / isa.linker, root / "lib" / isa.triplet
    for folder in (root / "bin", root / "etc", libraries, linker.parent):
        folder.mkdir(parents=True, exist_ok=True)
    programs = root / "bin"
    for name in PROGRAMS:
        shutil.copy(_find(debs, ["bin", "sbin"], name), programs / name)
        _copy_libraries(programs / name, debs, root, isa)
    linker.symlink_to(os.path.relpath(libraries / linker.name, linker.parent))
    shutil.copy(debs / "etc/mke2fs.conf", root / "etc")
    for name in MKE2FS_NAMES:
        (programs / name).symlink_to("mke2fs")
    for applet in _applets(programs / "busybox"):
        if not (programs / applet).exists():
            (programs / applet).symlink_to("busybox")


def _undefine(header: Path, macro: str) -> None:
    header.write_text(header.read_text().replace(f"#define {macro}\n", ""))


def _build_fio(tree: Path, debs: Path, target: Path, isa: Isa) -> None:
    """The packaged binary needs 80 MB of libraries, so fio is built static."""
    # Without this fio spins for 65 ms at every start to calibrate the CPU's
    # clock, which is minutes of host time. It reads clock_gettime instead.
    for header in tree.glob("arch/arch-*.h"):
        _undefine(header, "ARCH_HAVE_CPU_CLOCK")
    shutil.copy(debs / "usr/include/libaio.h", tree)
    shutil.copy(_find(debs, [f"lib/{isa.triplet}"], "libaio.a"), tree)
    # gem5 zeroes a register that Valgrind's marker exchanges with itself,
    # and lacks x87's fcomip.
    flags = "-I. -L. -DNVALGRIND -g0" + " -mlong-double-64" * (isa == X86)
    run_step(
        "Configuring fio",
        [
            *("./configure", "--build-static", "--disable-native"),
            *("--disable-lex", "--disable-tcmalloc", "--disable-numa"),
            *("--disable-http", "--disable-rdma", "--disable-libnfs"),
            f"--cc={isa.tool('gcc')}",
            f"--cpu={isa.triplet.partition('-')[0]}",
            f"--extra-cflags={flags}",
        ],
        tree,
        lines=100,
    )
    # On Arm, its quick CRC needs the 64-bit pmull, which gem5 lacks.
    _undefine(tree / "config-host.h", "ARCH_HAVE_CRC_CRYPTO")
    run_step(
        "Compiling fio (once)",
        ["make", f"-j{job_count()}", "fio"],
        tree,
        lines=150,
        env={"LDFLAGS": "-L."},
    )
    subprocess.run([isa.tool("strip"), "-o", target, tree / "fio"], check=True)


def _gather(isa: Isa, scratch: Path, root: Path) -> None:
    archive, debs = Archive(scratch / "apt", isa), scratch / "debs"
    copy_programs(archive, debs, root, isa)
    archive.unpack_source("fio", scratch / "fio")
    _build_fio(scratch / "fio", debs, root / "bin/fio", isa)
    archive.note_versions([*PACKAGES, "fio"], root)


def _programs_key(isa: Isa) -> str:
    return fingerprint([Path(__file__), isa.name, named_archive()])


def tools_key(isa: Isa) -> str:
    return fingerprint([_programs_key(isa), *M5_SOURCES])


def default_tools(isa: Isa = X86) -> Path:
    """The root of the guest's file tree, without its start-up script."""

    def add_m5(scratch: Path, root: Path) -> None:
        check_host(isa)
        programs = cached(
            "programs", _programs_key(isa), lambda *to: _gather(isa, *to)
        )
        shutil.copytree(programs, root, symlinks=True, dirs_exist_ok=True)
        run_step(
            "Compiling the guest's m5 command",
            [
                *(isa.tool("gcc"), "-Os", "-s", "-static"),
                *("-o", root / "bin/m5"),
                *(source for source in M5_SOURCES if source.suffix == ".c"),
            ],
            scratch,
        )

    return cached("tools", tools_key(isa), add_m5)
