"""Compiles Debian's kernel source, unmodified, into a small vmlinux."""

import shutil
from pathlib import Path

from ..support.cache import cached, fingerprint, job_count, run_step
from ..support.errors import RunError
from .debian import Archive, untar

CONFIG = Path(__file__).with_name("kernel.config")


def _build(scratch: Path, output: Path) -> None:
    package, tree = scratch / "package", scratch / "linux"
    Archive(scratch / "apt").unpack(
        ["linux-source"], package, only="linux-source-*"
    )
    untar(
        next(package.glob("usr/src/linux-source-*.tar.xz")),
        tree,
        skip=["*/drivers/gpu/drm/amd/include", "*/boot/dts"],
    )
    run_step("Configuring the kernel", ["make", "tinyconfig"], tree)
    with (tree / ".config").open("a") as config:
        config.write(CONFIG.read_text())
    run_step("Adding the guest's options", ["make", "olddefconfig"], tree)
    chosen = (tree / ".config").read_text().splitlines()
    dropped = [
        line
        for line in CONFIG.read_text().splitlines()
        if line.endswith("=y") and line not in chosen
    ]
    if dropped:
        raise RunError(f"this kernel source lacks {', '.join(dropped)}")
    run_step(
        "Compiling the guest kernel (once)",
        ["make", f"-j{job_count()}", "vmlinux"],
        tree,
        lines=1050,
    )
    shutil.copy(tree / "vmlinux", output)


def default_kernel() -> Path:
    return cached("kernel", fingerprint([CONFIG]), _build) / "vmlinux"
