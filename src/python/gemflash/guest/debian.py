"""Downloads Debian packages without root and without installing them."""

import platform
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..support.cache import run_step
from ..support.errors import InputError

# What the guest's builds need from the host, and the package that has it.
HOST_NEEDS = {
    "make": "make",
    "gcc": "gcc",
    "readelf": "binutils",
    "flex": "flex",
    "bison": "bison",
    "bc": "bc",
    "xz": "xz-utils",
    "/usr/include/gelf.h": "libelf-dev",
    "/usr/include/libaio.h": "libaio-dev",
}


def check_host() -> None:
    if platform.machine() != "x86_64" or not shutil.which("apt-get"):
        raise InputError(
            "the guest can be made only on x86-64 Debian; make it there and "
            "copy the kernel-* and tools-* folders into gemflash's cache here"
        )
    missing = [
        package
        for need, package in HOST_NEEDS.items()
        if not (Path(need).exists() if "/" in need else shutil.which(need))
    ]
    if missing:
        raise InputError(
            "making the guest needs more packages; run: "
            f"apt-get install {' '.join(missing)}"
        )


def _host_archives() -> set[str]:
    """The "URI SUITE" of each Debian archive that this machine uses."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME", "")
    suites = {release, f"{release}-updates", f"{release}-security"}
    listing = subprocess.run(
        [
            *("apt-get", "indextargets", "--no-release-info", "--format"),
            "$(REPO_URI) $(RELEASE) $(COMPONENT)",
        ],
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    rows = [line.split() for line in listing.splitlines()]
    archives = {
        f"{row[0]} {row[1]}"
        for row in rows
        if len(row) == 3 and row[1] in suites and row[2] == "main"
    }
    if not archives:
        raise InputError(
            f"apt lists no main archive for Debian '{release}'; "
            "add one to its sources"
        )
    return archives


class Archive:
    """A private apt state, which sees no package as installed."""

    def __init__(self, folder: Path) -> None:
        check_host()
        self._folder = folder
        for part in ("lists/partial", "archives/partial", "empty"):
            (folder / part).mkdir(parents=True)
        (folder / "status").touch()
        (folder / "sources.list").write_text(
            "".join(
                f"{kind} {archive} main\n"
                for archive in sorted(_host_archives())
                for kind in ("deb", "deb-src")
            )
        )
        self._apt("Reading Debian's package lists", ["update"])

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
        }
        # The host's hooks would act on the host's own state, or need root.
        hooks = folder / "no-hooks.conf"
        hooks.write_text(
            "#clear APT::Update::Post-Invoke;\n"
            "#clear APT::Update::Post-Invoke-Success;\n"
        )
        flags = [f"-o{key}={value}" for key, value in options.items()]
        run_step(title, ["apt-get", "-c", hooks, *flags, *arguments], folder)

    def unpack(
        self, packages: Sequence[str], into: Path, only: str = "*"
    ) -> None:
        """Unpack packages and the dependencies whose names match `only`."""
        self._apt(
            f"Downloading {', '.join(packages)}",
            [
                *("install", "--yes", "--download-only"),
                *("--no-install-recommends", *packages),
            ],
        )
        for package in sorted(self._folder.glob(f"archives/{only}.deb")):
            subprocess.run(["dpkg-deb", "-x", package, into], check=True)

    def unpack_source(self, package: str, into: Path) -> None:
        self._apt(
            f"Downloading the source of {package}",
            ["source", "--download-only", package],
        )
        untar(next(self._folder.glob(f"{package}_*.orig.tar.?z")), into)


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
