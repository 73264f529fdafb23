"""Compiles the distribution's kernel, unmodified, into a small vmlinux."""

import shutil
from pathlib import Path

from ..support.cache import cached, fingerprint
from ..support.errors import RunError
from ..support.steps import job_count, run_step
from .debian import Archive, check_host, named_archive, untar
from .isa import X86, Isa

CONFIG = Path(__file__).with_name("kernel.config")
_PACKAGE = "linux-source"


def _options(isa: Isa) -> str:
    own = CONFIG.with_name(f"{isa.name}.config")
    return CONFIG.read_text() + own.read_text()


def unpack_kernel(archive: Archive, scratch: Path) -> Path:
    """The source tree."""
    package, tree = scratch / "package", scratch / "linux"
    archive.unpack([_PACKAGE], package, only=f"{_PACKAGE}-*")
    untar(
        # Debian's is in usr/src, and Ubuntu's a folder deeper.
        max(package.glob(f"usr/src/**/{_PACKAGE}-*.tar.*")),
        tree,
        skip=["*/drivers/gpu/drm/amd/include", "*/boot/dts"],
    )
    return tree


def _build(isa: Isa, scratch: Path, output: Path) -> None:
    check_host(isa)
    archive = Archive(scratch / "apt")
    tree = unpack_kernel(archive, scratch)
    make = ["make", f"ARCH={isa.kernel_arch}", f"CROSS_COMPILE={isa.tool('')}"]
    run_step("Configuring the kernel", [*make, "tinyconfig"], tree)
    with (tree / ".config").open("a") as config:
        config.write(_options(isa))
    run_step("Adding the guest's options", [*make, "olddefconfig"], tree)
    chosen = (tree / ".config").read_text().splitlines()
    dropped = [
        line
        for line in _options(isa).splitlines()
        if line.endswith("=y") and line not in chosen
    ]
    if dropped:
        raise RunError(f"this kernel source lacks {', '.join(dropped)}")
    run_step(
        "Compiling the guest kernel (once)",
        [*make, f"-j{job_count()}", "vmlinux"],
        tree,
        lines=1150,
    )
    shutil.copy(tree / "vmlinux", output)
    archive.note_versions([_PACKAGE], output)


def kernel_key(isa: Isa) -> str:
    return fingerprint([_options(isa), named_archive()])


def default_kernel(isa: Isa = X86) -> Path:
    folder = cached("kernel", kernel_key(isa), lambda *to: _build(isa, *to))
    return folder / "vmlinux"
