"""An unmodified Linux on zones, and on placement handles."""

import re

import pytest

FLASH = {"geometry.channels": 2, "geometry.ways": 1, "geometry.dies": 1}
FLASH |= {"geometry.planes": 2, "geometry.blocks": 48, "geometry.pages": 96}
FLASH |= {"ftl.mapping_unit": "4KiB", "buffer.size": "1MiB"}
# Zones of 4 MiB that hold 3 MiB.
ZONED = FLASH | {"ftl.mapping": "zoned", "nvme.block_size": "4KiB"}


def options(settings, start="empty"):
    sets = [f"--set={key}={value}" for key, value in settings.items()]
    return ["--drive=reference", f"--precondition={start}", "--verify", *sets]


@pytest.mark.slow
def test_btrfs_keeps_a_file_across_a_remount(boot):
    run = boot(
        "set -e; mkfs.btrfs -q -m single -d single /dev/nvme0n1; "
        "mount -t btrfs /dev/nvme0n1 /mnt; cp /bin/busybox /mnt/file; "
        "umount /mnt; mount -t btrfs /dev/nvme0n1 /mnt; "
        "cmp /bin/busybox /mnt/file; echo same; umount /mnt",
        *options(ZONED | {"zns.max_active": 14}, "fill"),
    )
    zones = run.result["zones"]
    assert "same" in run.output
    assert zones["appends"] > 0
    assert not any(zones["errors"].values())
    assert run.result["requests"]["bytes_read"] >= 700_000


def test_fio_verifies_beside_a_conventional_namespace(boot):
    run = boot(
        "set -e; cat /sys/block/nvme0n?/queue/zoned; "
        "dd if=/bin/busybox of=/dev/nvme0n1 bs=4k count=2 oflag=direct; "
        "fio --name=zones --filename=/dev/nvme0n2 --direct=1 --zonemode=zbd "
        "--ioengine=io_uring --iodepth=4 --rw=randwrite --bs=64k --size=2z "
        "--io_size=1m --verify=crc32c; "
        "blkzone finish -o 16384 -c 1 /dev/nvme0n2; "
        "blkzone report -o 16384 -c 2 /dev/nvme0n2",
        *options(ZONED | {"zns.conventional": "8MiB"}),
    )
    assert run.output.split()[:2] == ["none", "host-managed"]
    assert "err= 0" in run.output
    assert re.findall(r"cap (\w+).*zcond: ?\d+\((\w+)", run.output) == [
        *(("0x001800", "fu"), ("0x001800", "em")),
    ]
    assert run.result["requests"]["bytes_written"] == 2**20 + 8192
    assert run.result["requests"]["bytes_read"] >= 2**20
    assert not any(run.result["zones"]["errors"].values())


@pytest.mark.slow
def test_nvme_cli_shows_the_handles_and_writes_to_one(boot):
    run = boot(
        "set -e; nvme fdp configs /dev/nvme0 -e 1; "
        "nvme write /dev/nvme0n1 -c 127 -z 65536 -d /bin/busybox -T 2 -S 2; "
        "nvme flush /dev/nvme0n1; nvme fdp status /dev/nvme0n1; "
        "nvme fdp stats /dev/nvme0 -e 1; nvme fdp usage /dev/nvme0 -e 1",
        *options(
            FLASH | {"fdp.handles": 3, "ftl.over_provisioning": 0.3},
        ),
    )
    unit = 2 * 2 * 96 * 8192
    assert "Number of Reclaim Unit Handles: 3" in run.output
    assert f"Reclaim Unit Nominal Size: {unit}" in run.output
    left = re.findall(r"\(RUAMW\): (\d+)", run.output)
    assert list(map(int, left)) == [unit // 512] * 2 + [unit // 512 - 128]
    assert re.findall(r"[HM]BMW\): (\d+)", run.output) == ["65536"] * 2
    written = [one["bytes_written"] for one in run.result["fdp"]["handles"]]
    assert written == [0, 0, 65536]
