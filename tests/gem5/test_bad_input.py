"""What is refused before gem5 runs. None of this needs a gem5."""

import json
import sys

import pytest


def refused(done, *words):
    assert done.returncode == 2, done.stderr
    assert done.stdout == ""
    assert all(word in done.stderr for word in words), done.stderr
    assert "Traceback" not in done.stderr


def pretend_gem5(folder, **changes):
    """Answers the probe, whose last argument names the file to write."""
    answer = {
        "version": "25.1.0.0",
        "python": [3, 11],
        "python_headers": str(folder),
        "source": str(folder),
        "tracing": True,
        "has_x86": True,
        "has_flash": False,
    } | changes
    binary = folder / "gem5.opt"
    binary.write_text(
        "#!/bin/sh\nfor last; do :; done\n"
        f"echo '{json.dumps(answer)}' >\"$last\"\n"
    )
    binary.chmod(0o755)
    return binary


@pytest.mark.parametrize(
    "command", [["linux", "--", "true"], ["gem5", "x.py"]]
)
def test_missing_gem5(gemflash, tmp_path, command):
    refused(gemflash(*command, GEM5="", PATH=str(tmp_path)), "no gem5", "GEM5")
    refused(gemflash(*command, GEM5=str(tmp_path / "gone")), "gone", "GEM5")


def test_program_that_is_not_gem5(gemflash, tmp_path):
    done = gemflash(
        "gem5", "--gem5=true", "x.py", GEMFLASH_CACHE=str(tmp_path)
    )
    refused(done, "does not run as gem5")


@pytest.mark.parametrize(
    "changes, words",
    [
        # These two are tried, and get as far as the last.
        ({"version": "26.0.0.0"}, ["warning", "v26.0.0.0", "gem5py_m5"]),
        ({"version": "25.10.0.0"}, ["untested", "v24.1 and v25.1"]),
        ({"python": [3, 10]}, ["Python 3.10", "3.11"]),
        ({"has_x86": False}, ["without x86"]),
        ({}, ["gem5py_m5", "build tree"]),
    ],
)
def test_unsupported_gem5(gemflash, tmp_path, changes, words):
    binary = pretend_gem5(tmp_path, **changes)
    done = gemflash(
        "linux", "--gem5", binary, "--", "true", GEMFLASH_CACHE=str(tmp_path)
    )
    refused(done, *words)


def test_a_gem5_without_the_isa(gemflash, tmp_path):
    done = gemflash(
        *("linux", "--gem5", pretend_gem5(tmp_path), "--isa=arm", "--", "ls"),
        GEMFLASH_CACHE=str(tmp_path),
    )
    refused(done, "without arm", "ARM or ALL")


@pytest.mark.parametrize(
    "options, words",
    [
        (["--set", "nand.t_raed=1us"], ["nand.t_read"]),
        (["--set", "nand.t_read=5"], ["nand.t_read"]),
        (["--memory", "4GiB"], ["--memory", "3GiB"]),
        (["--memory", "lots"], ["--memory", "MiB"]),
        (["--kernel", __file__], ["--kernel", "vmlinux"]),
        (["--kernel", "/"], ["--kernel", "cannot read"]),
        (["--disk", "gone.img"], ["--disk", "gone.img"]),
        (["--append", "x" * 400], ["--append"]),
        (["--stall-limit", "nan"], ["--stall-limit"]),
        (["--contents", "gone.img"], ["--contents", "gone.img"]),
        (["--root"], ["--root", "--contents"]),
        (["--write-through"], ["--write-through", "--contents"]),
        (["--root", "--contents=a", "--disk=b"], ["--root", "--disk"]),
        (["--ruby"], ["--ruby", "--cpu"]),
        (["--ruby", "--cpu=o3", "--checkpoint=a"], ["--ruby", "--checkpoint"]),
        (["--checkpoint=a", "--outdir=./a"], ["--checkpoint", "--outdir"]),
        (["--restore", "a"], ["command", "--restore"]),
        (["--script", "gone.py"], ["--script", "gone.py"]),
        (["--modules", "."], ["--modules", "--kernel"]),
        (["--isa=arm", "--kernel", sys.executable], ["--kernel", "--isa x86"]),
        (["--isa=arm", "--memory=128MiB"], ["--memory", "256MiB"]),
        (["--isa=arm", "--cpu=o3", "--ruby"], ["--ruby", "x86"]),
        (["--isa=riscv", "--dax=1GiB"], ["--dax", "x86"]),
        (["--isa=riscv", "--set=nvme.interrupts=msix"], ["no MSI-X"]),
        (["--dax=1MiB"], ["--dax", "16MiB"]),
        (["--dax=16GiB"], ["--memory of at least 512MiB"]),
        (["--dax=1GiB", "--log=a"], ["--dax", "--log"]),
        (["--set=memory.prefetch=1"], ["memory.prefetch"]),
        (["--copy-in", ":/tmp"], ["--copy-in", "name a file"]),
        (["--copy-out", "/mnt/.."], ["--copy-out", "below /"]),
        (["--copy-out", f"a:{__file__}"], ["--copy-out", "cannot write"]),
    ],
)
def test_bad_options(gemflash, options, words):
    refused(gemflash("linux", *options, "--", "true", GEM5="unused"), *words)


@pytest.mark.parametrize("data", [b"", bytes(513), b"QFI\xfb" + bytes(508)])
def test_disk_that_is_not_raw(gemflash, tmp_path, data):
    (tmp_path / "disk").write_bytes(data)
    done = gemflash("linux", "--disk", tmp_path / "disk", "--", "true")
    refused(done, "--disk", "raw")
