"""Gathers the guest's programs, and the libraries they load, in one tree."""

import re
import shutil
import subprocess
from pathlib import Path

from ..support.cache import cached, fingerprint, job_count, run_step
from ..support.errors import RunError
from .debian import Archive

PACKAGES = ["busybox", "e2fsprogs", "nvme-cli", "util-linux", "btrfs-progs"]
PROGRAMS = ["busybox", "mke2fs", "e2fsck", "nvme", "blkzone", "mkfs.btrfs"]
MKE2FS_NAMES = ["mkfs.ext2", "mkfs.ext3", "mkfs.ext4"]
LIBRARIES = "lib/x86_64-linux-gnu"
LOADER = "ld-linux-x86-64.so.2"
M5_SOURCES = sorted(Path(__file__).parent.glob("*.[ch]"))


def _find(root: Path, folders: list[str], name: str) -> Path:
    for folder in folders:
        for path in (root / folder / name, root / "usr" / folder / name):
            if path.exists():
                return path
    raise RunError(f"Debian's packages hold no {name}")


def _needed(program: Path) -> list[str]:
    dynamic = subprocess.check_output(["readelf", "-d", program], text=True)
    return re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)


def _copy_with_libraries(program: Path, to: Path, debs: Path) -> None:
    shutil.copy(program, to)
    root = next(p for p in to.parents if (p / LIBRARIES).is_dir())
    for name in _needed(program):
        target = root / LIBRARIES / name
        if not target.exists():
            _copy_with_libraries(_find(debs, [LIBRARIES], name), target, debs)


def _build_fio(archive: Archive, tree: Path, target: Path) -> None:
    """Debian's binary needs 80 MB of libraries, so fio is built static."""
    archive.unpack_source("fio", tree)
    # Without this fio spins for 65 ms at every start to calibrate the TSC,
    # which is minutes of host time. It reads clock_gettime instead.
    header = tree / "arch/arch-x86_64.h"
    header.write_text(
        header.read_text().replace("#define ARCH_HAVE_CPU_CLOCK\n", "")
    )
    run_step(
        "Configuring fio",
        [
            *("./configure", "--build-static", "--disable-native"),
            *("--disable-lex", "--disable-tcmalloc", "--disable-numa"),
            *("--disable-http", "--disable-rdma", "--disable-libnfs"),
            # gem5 lacks x87's fcomip, and zeroes a register that Valgrind's
            # marker exchanges with itself.
            "--extra-cflags=-mlong-double-64 -DNVALGRIND -g0",
        ],
        tree,
        lines=100,
    )
    run_step(
        "Compiling fio (once)",
        ["make", f"-j{job_count()}", "fio"],
        tree,
        lines=150,
    )
    subprocess.run(["strip", "-o", target, tree / "fio"], check=True)


def _gather(scratch: Path, root: Path) -> None:
    archive, debs = Archive(scratch / "apt"), scratch / "debs"
    archive.unpack(PACKAGES, debs)
    for folder in ("bin", "etc", "lib64", LIBRARIES):
        (root / folder).mkdir(parents=True)
    programs = root / "bin"
    for name in PROGRAMS:
        program = _find(debs, ["bin", "sbin"], name)
        _copy_with_libraries(program, programs / name, debs)
    (root / "lib64" / LOADER).symlink_to(f"../{LIBRARIES}/{LOADER}")
    shutil.copy(debs / "etc/mke2fs.conf", root / "etc")
    for name in MKE2FS_NAMES:
        (programs / name).symlink_to("mke2fs")
    applets = subprocess.check_output(
        [
            *(root / LIBRARIES / LOADER, "--library-path", root / LIBRARIES),
            *(programs / "busybox", "--list"),
        ],
        text=True,
    )
    for applet in applets.split():
        if not (programs / applet).exists():
            (programs / applet).symlink_to("busybox")
    _build_fio(archive, scratch / "fio", programs / "fio")


def default_tools() -> Path:
    """The root of the guest's file tree, without its start-up script."""
    key = fingerprint([Path(__file__)])

    def add_m5(scratch: Path, root: Path) -> None:
        programs = cached("programs", key, _gather)
        shutil.copytree(programs, root, symlinks=True, dirs_exist_ok=True)
        run_step(
            "Compiling the guest's m5 command",
            [
                *("gcc", "-Os", "-s", "-static", "-o", root / "bin/m5"),
                *(source for source in M5_SOURCES if source.suffix == ".c"),
            ],
            scratch,
        )

    return cached("tools", fingerprint([key, *M5_SOURCES]), add_m5)
