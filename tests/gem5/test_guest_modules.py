"""Which of a kernel's modules the guest loads."""

import gzip
import lzma

import pytest
from guest_files import fill

from gemflash.guest.modules import modules_in
from gemflash.support.errors import InputError


def module(depends):
    return b"\x7fELF\0license=GPL\0depends=%s\0" % depends


def test_modules_follow_those_they_need_however_packed(tmp_path):
    files = {
        "host/nvme.ko.xz": lzma.compress(module(b"nvme-core,t10_pi")),
        "host/nvme-core.ko.gz": gzip.compress(module(b"t10-pi")),
        "t10-pi.ko": module(b""),
        "unused.ko": module(b"gone"),
    }
    found = modules_in(fill(tmp_path, files))
    assert list(found) == ["t10_pi", "nvme_core", "nvme"]
    assert found["nvme_core"] == module(b"t10-pi")


@pytest.mark.parametrize(
    "files, words",
    [
        ({}, "no nvme.ko"),
        ({"nvme.ko": module(b"nvme-core")}, "no nvme_core.ko"),
        ({"nvme.ko.xz": b"cut"}, "cannot unpack .*nvme.ko.xz"),
        ({"6.1/nvme.ko": b"", "6.8/nvme.ko": b""}, "one kernel's folder"),
    ],
)
def test_bad_modules_are_named(tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        modules_in(fill(tmp_path, files))
