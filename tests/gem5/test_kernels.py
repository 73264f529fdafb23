"""Debian's own kernel, whose driver is a module, and what KVM would need."""

import lzma
import re

import pytest
from linux_guests import TINY
from se_programs import program

from gemflash.guest.debian import Archive

# Self-tests and tracing take minutes of such a kernel's boot.
HASTE = (
    "cryptomgr.notests initcall_blacklist=tracer_init_tracefs,"
    "load_system_certificate_list,btf_module_init,crypto_algapi_init"
)


@pytest.fixture(scope="module")
def stock(needs_gem5, tmp_path_factory):
    """The distribution's vmlinux, and the folder of its modules."""
    folder = tmp_path_factory.mktemp("stock")
    Archive(folder / "apt").unpack(
        ["linux-image-amd64"], folder, only="linux-image-*"
    )
    packed = next(folder.glob("boot/vmlinuz-*")).read_bytes()
    start = packed.index(b"\xfd7zXZ\0\0")
    unpacked = lzma.LZMADecompressor().decompress(packed[start:])
    (folder / "vmlinux").write_bytes(unpacked)
    return folder / "vmlinux", next(folder.glob("**/lib/modules/*"))


@pytest.mark.slow
def test_a_stock_kernel_loads_its_driver(boot, stock):
    kernel, modules = stock
    run = boot(
        "cat /proc/modules\n"
        "exec dd if=/dev/nvme0n1 of=/dev/null bs=8k count=7 iflag=direct",
        *(*TINY, "--kernel", kernel, "--modules", modules),
        *("--append", HASTE, "--stall-limit=0"),
    )
    assert re.search("^nvme_core .* nvme,", run.output, re.M)
    assert run.result["requests"]["reads"] == 7


@pytest.mark.slow
def test_a_kernel_without_the_driver_is_told_so(boot):
    without = "--append=initcall_blacklist=nvme_init"
    run = boot("true", *TINY, without, status=1)
    assert "this kernel has no NVMe driver" in run.stderr


def test_the_m5_command_has_the_address_form(boot):
    run = boot("exec /by_address", *TINY, "--copy-in", program("by_address"))
    assert run.output == "wrote 10, skipped 4\n"
    assert (run.folder / "address.out").read_text() == "by address"
