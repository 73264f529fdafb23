"""Downloads Debian's or Ubuntu's packages, without root or installing them."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..support.errors import InputError, RunError
from ..support.steps import run_step
from .isa import X86, Isa

# What the guest's builds need from the host, and the package that has it.
HOST_NEEDS = {
    "make": "make",
    "gcc": "gcc",
    "readelf": "binutils",
    "flex": "flex",
    "bison": "bison",
    "bc": "bc",
    "xz": "xz-utils",
    "bzip2": "bzip2",
    "/usr/include/gelf.h": "libelf-dev",
}
# In each folder that is made from packages: which they were.
PACKAGE_LIST = "packages.txt"
# Ubuntu keeps fio and busybox in universe.
_COMPONENTS = ("main", "universe")
# By a release and an architecture that it lacks, the release that has it.
_LATER_RELEASE = {("bookworm", "riscv64"): "trixie"}


def _architecture_of_host() -> str:
    command = ["dpkg", "--print-architecture"]
    return subprocess.check_output(command, text=True).strip()


def check_host(isa: Isa = X86) -> None:
    if not shutil.which("apt-get"):
        raise InputError(
            "the guest can be made only on Debian or Ubuntu; run gemflash "
            "guest pack there, and gemflash guest install here"
        )
    needs = dict(HOST_NEEDS)
    if isa.architecture != _architecture_of_host():
        needs[isa.tool("gcc")] = f"gcc-{isa.triplet.replace('_', '-')}"
        library = f"/usr/{isa.triplet}/lib/libc.a"
        needs[library] = f"libc6-dev-{isa.architecture}-cross"
    missing = [
        package
        for need, package in needs.items()
        if not (Path(need).exists() if "/" in need else shutil.which(need))
    ]
    if missing:
        raise InputError(
            f"making the {isa.title} guest needs more packages; run: "
            f"apt-get install {' '.join(missing)}"
        )


def named_archive() -> str:
    """The archive that the user prefers to this machine's, or nothing."""
    words = os.environ.get("GEMFLASH_ARCHIVE", "").split()
    if words and (len(words) < 3 or ":" not in words[0]):
        raise InputError(
            "GEMFLASH_ARCHIVE: write URI RELEASE COMPONENT..., as after deb "
            "in a sources.list"
        )
    return " ".join(words)


def _host_archives(architecture: str) -> set[str]:
    """The "URI SUITE COMPONENT" of each of this machine's own archives."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME", "")
    suites = {release, f"{release}-updates", f"{release}-security"}
    listing = subprocess.run(
        [
            *("apt-get", "indextargets", "--no-release-info", "--format"),
            "$(REPO_URI) $(RELEASE) $(COMPONENT) $(ARCHITECTURE)",
        ],
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    rows = [
        row
        for row in map(str.split, listing.splitlines())
        if len(row) == 4 and row[1] in suites and row[2] in _COMPONENTS
    ]
    # Ubuntu has other archives for Arm and RISC-V, which apt may know of.
    rows = [row for row in rows if row[3] == architecture] or rows
    if not rows:
        raise InputError(
            f"apt lists no main archive for the release '{release}'; "
            "add one to its sources"
        )
    later = _LATER_RELEASE.get((release, architecture), release)
    return {
        f"{uri} {suite.replace(release, later)} {component}"
        for uri, suite, component, _ in rows
    }


class Archive:
    """A private apt state, which sees no package as installed.

    Its packages are for `isa`, or for this machine.
    """

    def __init__(self, folder: Path, isa: Isa | None = None) -> None:
        self._folder = folder
        self._architecture = (
            isa.architecture if isa else _architecture_of_host()
        )
        for part in ("lists/partial", "archives/partial", "empty"):
            (folder / part).mkdir(parents=True)
        (folder / "status").touch()
        named = named_archive()
        archives = {named} if named else _host_archives(self._architecture)
        (folder / "sources.list").write_text(
            "".join(
                # With file:, apt would leave the packages where they are.
                f"{kind} {re.sub('^file:', 'copy:', archive)}\n"
                for archive in sorted(archives)
                for kind in ("deb", "deb-src")
            )
        )
        try:
            self._apt("Reading the package lists", ["update"])
        except RunError as error:
            if f"binary-{self._architecture}" not in str(error):
                raise
        if not any(folder.glob(f"lists/*binary-{self._architecture}*")):
            raise InputError(
                f"apt got no list of {self._architecture} packages from "
                f"{min(archives).split()[0]}; set GEMFLASH_ARCHIVE to an "
                "archive that has them, as Ubuntu's ports archive does"
            )

    def _apt(self, title: str, arguments: Sequence[str]) -> None:
        folder = self._folder
        options = {
            "Dir::Etc::sourcelist": folder / "sources.list",
            "Dir::Etc::sourceparts": folder / "empty",
            "Dir::State::lists": folder / "lists",
            "Dir::State::status": folder / "status",
            "Dir::Cache": folder,
            "Dir::Cache::archives": folder / "archives",
            "Debug::NoLocking": "true",
            "APT::Architecture": self._architecture,
            "APT::Architectures": self._architecture,
        }
        # The host's hooks would act on the host's own state, or need root.
        hooks = folder / "no-hooks.conf"
        hooks.write_text(
            "#clear APT::Update::Post-Invoke;\n"
            "#clear APT::Update::Post-Invoke-Success;\n"
            "#clear Acquire::IndexTargets::deb::DEP-11;\n"
        )
        flags = [f"-o{key}={value}" for key, value in options.items()]
        run_step(title, ["apt-get", "-c", hooks, *flags, *arguments], folder)

    def unpack(
        self, packages: Sequence[str], into: Path, only: str = "*"
    ) -> None:
        """Unpack packages and the dependencies whose names match `only`."""
        try:
            self._apt(
                f"Downloading {', '.join(packages)}",
                [
                    *("install", "--yes", "--download-only"),
                    *("--no-install-recommends", *packages),
                ],
            )
        except RunError as error:
            absent = re.search(r"Unable to locate package (\S+)", str(error))
            if not absent:
                raise
            raise InputError(
                f"apt's archives have no package {absent[1]}; on Ubuntu, add "
                "the component universe to its sources"
            ) from None
        for package in sorted(self._folder.glob(f"archives/{only}.deb")):
            subprocess.run(["dpkg-deb", "-x", package, into], check=True)

    def unpack_source(self, package: str, into: Path) -> None:
        self._apt(
            f"Downloading the source of {package}",
            ["source", "--download-only", package],
        )
        tarballs = self._folder.glob(f"{package}_*.orig.tar.*")
        untar(min(tarballs, key=lambda file: len(file.name)), into)

    def note_versions(self, packages: Sequence[str], folder: Path) -> None:
        """Writes the PACKAGE_LIST of `folder`, once those are downloaded."""
        files = [
            *self._folder.glob("archives/*.deb"),
            *self._folder.glob("*.dsc"),
        ]
        rows = sorted(file.stem.split("_")[:2] for file in files)
        (folder / PACKAGE_LIST).write_text(
            "".join(
                f"{name} {version.replace('%3a', ':')}\n"
                for name, version in rows
                if name in packages
            )
        )


def untar(tarball: Path, into: Path, skip: Sequence[str] = ()) -> None:
    into.mkdir()
    run_step(
        f"Unpacking {tarball.name}",
        [
            *("tar", "-xf", tarball, "--strip-components=1"),
            *(f"--exclude={pattern}" for pattern in skip),
        ],
        into,
    )
