"""A restored controller acts as the one that was stopped and continued."""

import random

import pytest
from nvme.driver import (
    CC,
    CSTS,
    DOORBELLS,
    ENABLE,
    MSIX_PENDING,
    MSIX_TABLE,
    PAGE,
    SHUT_DOWN,
    Admin,
    Host,
    Io,
    Status,
    noise,
    number,
)
from nvme.fuzz import any_host, dawdle, misbehave

from gemflash.support.errors import InputError


@pytest.fixture
def file(tmp_path):
    return str(tmp_path / "nvme.checkpoint")


def test_everything_that_the_host_set_up_survives(file):
    host = Host()
    host.enable_msix()
    host.enable().create_cq(1, 4, vector=1)
    host.create_sq(1)
    host.admin(Admin.FORMAT, 1)
    host.block = PAGE
    host.write(200, noise(3 * PAGE))
    host.io(0x7F, expect=Status.OPCODE)
    host.admin(Admin.SET_FEATURES, 4, 330)
    identity = host.identify(1)
    request = host.submit(0, Admin.EVENT_REQUEST)
    host.set(MSIX_TABLE + 16 + 12, 1)
    held = [host.submit(1, Io.FLUSH) for _ in range(7)]  # 3 fit in the queue
    host.run()
    held.append(host.submit(1, Io.FLUSH))  # not yet fetched

    host = host.restored(file, name="renamed")
    host.bench.resume_fetching()
    assert host.get(MSIX_PENDING) == 0b10
    host.set(MSIX_TABLE + 16 + 12, 0)
    assert [data for *_, data in host.take("msi")] == [0x41]
    assert sorted(entry.id for entry in host.finish(1)) == sorted(held)
    assert host.identify(1) == identity
    assert host.read(200, 3) == noise(3 * PAGE)
    assert host.admin(Admin.GET_FEATURES, 4).result == 330
    assert number(host.log(1), 0, 8) == number(host.log(2), 80, 16) == 1
    host.set(DOORBELLS + 40, 1)
    assert [entry.id for entry in host.finish(0)] == [request]


def test_a_shut_down_controller_stays_so(host, file):
    host.set(CC, ENABLE | SHUT_DOWN)
    assert host.restored(file).get(CSTS) == 0b1001


def carry_on(host, seed):
    """All that the host and the drive can see of some more misbehaviour."""
    dice, seen = random.Random(seed), []
    # The drive's own state is not in the file, so its time is left out.
    host.eagerness = 1
    host.history.clear()
    host.drive_commands()
    host.bench.resume_fetching()
    for _ in range(25):
        host.run()
        host.wait(30_000)  # longer than any interrupt is held back
        seen += [host.bench.read_bar(at, 64) for at in (0, 0x2000, 0x3000)]
        seen += [host.bench.read_config(0x40, 32), host.drive_commands()]
        seen += [call[:3] for call in host.take("read", "write")]
        seen += host.take("warn", "msi", "post", "clear")
        misbehave(host, dice)
    return seen, host.memory


@pytest.mark.parametrize("seed", range(60))
def test_restore_equals_stop_and_continue(seed, file):
    dice = random.Random(seed)
    host = any_host(seed, 8)
    for _ in range(seed // 2):
        misbehave(host, dice)
        dawdle(host, dice)
    twin = host.restored(file)
    assert carry_on(twin, seed) == carry_on(host, seed)


def test_the_platform_hears_when_a_stopped_controller_is_idle(host):
    host.load(3)
    host.run(until=host.drive_commands)
    assert host.take("idle") == []
    host.bench.stop_fetching()
    host.run(until=lambda: host.take("idle"))
    assert host.bench.idle()
    assert len(host.reap(1)) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"io_queues": 3}, "16 for nvme.io_queues, but the drive has 3"),
        ({"block_size": "4KiB"}, "512B for nvme.block_size"),
        ({"namespaces": 2}, "1 for nvme.namespaces"),
        ({"sgl": "false"}, "true for nvme.sgl"),
        ({"interrupts": "intx"}, "msix for nvme.interrupts"),
        ({"drive": {"geometry.blocks": "80"}}, "for its capacity"),
    ],
)
def test_what_the_host_was_told_cannot_change(host, file, change, message):
    with pytest.raises(InputError, match=f"nvme.checkpoint: .*{message}"):
        host.restored(file, **change)


def test_timings_may_change(host, file):
    host.write(0, noise(512))
    host = host.restored(file, drive={"nand.t_read": "1ms"}, max_commands=1)
    host.bench.resume_fetching()
    assert host.read(0, 1) == noise(512)


def test_a_file_of_another_kind_is_refused(file, command):
    command("run", "--drive=bang-slc", "--requests=1", "--save-image", file)
    with pytest.raises(InputError, match="not a gemflash NVMe checkpoint"):
        Host().bench.restore_checkpoint(file)


def test_an_unknown_version_is_refused(host, tmp_path):
    path = tmp_path / "newer"
    host.bench.save_checkpoint(str(path))
    whole = path.read_bytes()
    path.write_bytes(whole[:20] + b"\x09" + whole[21:])
    with pytest.raises(InputError, match=r"version 9.*upgrade gemflash"):
        Host().bench.restore_checkpoint(str(path))
