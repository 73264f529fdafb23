"""A command's tenant and placement handle reach its flash operations."""

import struct
from collections import Counter

import pytest
from small_drives import small, writes

from gemflash import Job
from gemflash.support.native import core
from gemflash.timeline.slices import Operation

READ, WRITE, RESET = 0, 1, 5
UNIT = 8  # sectors


def operations(drive, add_jobs):
    model = core.Drive(drive.settings)
    recorder = model.record("", 0, 10**15)
    player = core.Player(model, None)
    add_jobs(player)
    player.start(0, 0, "0")
    while player.run(10**6):
        pass
    player.finish()
    return [Operation(*row) for row in recorder.operations()]


def add_commands(player, *commands):
    """Each is an operation, a placement handle, a sector and a length."""
    batches = [b"".join(struct.pack("QBxxxHxxQQ", 0, *c) for c in commands)]
    player.add_list(lambda: batches.pop() if batches else b"", 1, 0, False)


@pytest.mark.parametrize("mapping", core.mappings())
@pytest.mark.parametrize("buffer", [0, "16KiB"])
def test_each_job_is_a_tenant_and_its_handles_go_with_it(mapping, buffer):
    def add_jobs(player):
        add_commands(player, (READ, 3, 100 * UNIT, UNIT))
        reset = [(RESET, 0, 0, 0)] * (mapping == "zoned")
        add_commands(
            player, *reset, (WRITE, 7, 0, UNIT), (WRITE, 9, UNIT, UNIT)
        )

    drive = small({"ftl.mapping": mapping, "buffer.size": buffer})
    assert Counter(
        (op.kind, op.tenant, op.placement)
        for op in operations(drive, add_jobs)
        if op.cause == "host"
    ) == {("read", 0, 3): 1, ("program", 1, 7): 1, ("program", 1, 9): 1}


def test_the_read_that_completes_a_partial_write_is_the_writers():
    def add_jobs(player):
        add_commands(player)
        add_commands(player, (WRITE, 5, 0, 1))

    assert [
        (op.kind, op.tenant, op.placement)
        for op in operations(small(), add_jobs)
    ] == [("read", 1, 5), ("program", 1, 5)]


def test_collection_has_no_tenant():
    def add_jobs(player):
        player.add_job(Job(rw="read", bs="4k", requests=1).settings, 1)
        player.add_job(writes(400).settings, 1)

    assert {
        (op.cause, op.kind, op.tenant) for op in operations(small(), add_jobs)
    } == {
        ("host", "read", 0),
        ("host", "program", 1),
        *(("collection", kind, None) for kind in ("read", "program", "erase")),
    }
