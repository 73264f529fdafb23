"""Rings, doorbells, deletion, abort and draining."""

import pytest
from nvme.driver import DOORBELLS, Admin, Host, Io, Status, extent


@pytest.mark.parametrize("entries", [2, 3, 8])
def test_queues_wrap(entries):
    host = Host().start(entries)
    for _ in range(7):
        sent = host.load(entries - 1)
        done = host.finish(1)
        assert sorted(entry.id for entry in done) == sorted(sent)
        assert done[-1].head == host.sqs[1].slot
    assert host.warnings() == []


def test_a_full_completion_queue_loses_nothing():
    host = Host().enable()
    host.create_cq(1, 4)
    host.create_sq(1)
    host.create_sq(2, cq=1)
    sent = [(queue, id) for queue in (1, 2) for id in host.load(10, queue)]
    host.run()
    host.drive_commands()
    sent.append((1, host.submit(1, Io.FLUSH)))
    host.run()
    assert host.drive_commands() == []  # nothing is fetched meanwhile
    done = host.reap(1)
    assert len(done) == 3
    done += host.finish(1)
    assert sorted((entry.queue, entry.id) for entry in done) == sorted(sent)


@pytest.mark.parametrize(("burst", "sizes"), [(7, [5]), (1, [2, 2, 1])])
def test_the_arbitration_burst_limits_a_fetch(host, burst, sizes):
    host.admin(Admin.SET_FEATURES, 1, burst)
    host.take("read")
    for _ in range(5):
        host.submit(1, Io.FLUSH)
    host.run()
    assert [call[2] // 64 for call in host.take("read")] == sizes


@pytest.mark.parametrize(
    ("doorbell", "value", "information"),
    [(4, 1, 0), (5, 0, 0), (1023, 0, 0), (2, 64, 1), (3, 64, 1), (3, 1, 1)],
)
def test_a_bad_doorbell_raises_an_event(host, doorbell, value, information):
    host.submit(0, Admin.EVENT_REQUEST)
    host.set(DOORBELLS + 4 * doorbell, value)
    assert [e.result for e in host.finish(0)] == [0x10000 | information << 8]
    assert "doorbell" in host.warnings()[0]
    assert host.log(1)[:12] == b"\1" + bytes(7) + b"\xff" * 4


def test_an_overrun_queue_stops_until_it_is_made_again(host):
    host.submit(1, Io.FLUSH)
    host.set(DOORBELLS + 8, 0)
    assert host.finish(1) == []
    host.admin(Admin.DELETE_SQ, 1)
    host.create_sq(1)
    host.io(Io.FLUSH)


@pytest.mark.parametrize("seed", range(8))
def test_no_completion_follows_the_deletion_of_its_queue(seed):
    host = Host(seed=seed).start()
    host.load(12)
    host.run(until=host.bench.drive_commands)
    host.submit(0, Admin.DELETE_SQ, 1)
    host.run(until=lambda: host.reap(0))
    assert len(host.reap(1)) == len(host.drive_commands()) == 12
    host.admin(Admin.DELETE_CQ, 1)
    assert host.warnings() == []


def test_a_full_completion_queue_does_not_block_deletion():
    host = Host().enable()
    host.create_cq(1, 2)
    host.create_sq(1)
    host.load(5)
    host.run()
    host.admin(Admin.DELETE_SQ, 1)
    assert len(host.finish(1)) == 1


def test_abort_ends_an_event_request_first(host):
    request = host.submit(0, Admin.EVENT_REQUEST)
    abort = host.submit(0, Admin.ABORT, request << 16)
    assert [(e.id, e.status, e.result) for e in host.finish(0)] == [
        (request, Status.ABORTED, 0),
        (abort, Status.SUCCESS, 0),
    ]
    assert host.admin(Admin.ABORT, request << 16).result == 1
    assert host.warnings() == []


def test_only_four_aborts_are_outstanding():
    host = Host().enable()
    host.create_cq(1, 2)
    host.create_sq(1)
    host.submit(1, Io.FLUSH)
    host.run()
    # An abort waits for its write's completion, and that waits for room.
    host.take("read")
    host.random.randrange = lambda count: (
        count - 1
    )  # the newest transfer first
    writes = host.load(5)
    host.run(until=lambda: len(host.take("read")) > 1)
    for write in writes:
        host.submit(0, Admin.ABORT, write << 16 | 1)
    (refused,) = host.finish(0)
    assert (refused.status, refused.do_not_retry) == (
        Status.ABORT_LIMIT,
        False,
    )
    statuses = [entry.status for entry in host.finish(1)]
    assert statuses.count(Status.ABORTED) == len(host.finish(0)) == 4


def test_abort_tells_the_truth_about_a_write():
    seen = set()
    for steps in range(0, 60, 3):
        host = Host(seed=steps).start()
        prps = host.buffer(16 * 1024).prps
        write = host.submit(1, Io.WRITE, *extent(0, 32), **prps)
        for _ in range(steps):
            if not host.bench.idle():
                host.step()
        missed = host.admin(Admin.ABORT, write << 16 | 1).result
        (entry,) = host.finish(1)
        assert entry.status == (Status.SUCCESS if missed else Status.ABORTED)
        assert host.read(0, 1) == (b"\xaa" if missed else b"\0") * 512
        seen.add(missed)
    assert seen == {0, 1}


def test_draining_finishes_what_was_fetched_and_no_more(host):
    host.submit(0, Admin.EVENT_REQUEST)
    host.load(3)
    host.run(until=host.drive_commands)
    host.bench.stop_fetching()
    host.load(2)
    assert len(host.finish(1)) == 3
    host.bench.resume_fetching()
    assert len(host.finish(1)) == 2
