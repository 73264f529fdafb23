"""The Interrupt Coalescing and Interrupt Vector Configuration features."""

import pytest
from nvme.driver import Admin, Host, Io


def coalescing(entries, microseconds, **options):
    host = Host(**options)
    host.eagerness = 1  # or the clock could jump to a timer during a transfer
    if not options:
        host.enable_msix(3)
    host.enable()
    for queue in (1, 2):
        host.create_cq(queue, vector=0 if options else queue)
        host.create_sq(queue)
    host.admin(Admin.SET_FEATURES, 8, microseconds // 100 << 8 | entries - 1)
    interrupts(host)
    return host


def interrupts(host):
    return len(host.take("msi", "post"))


def complete(host, queue=1):
    """A flush with nothing to write, which takes no time."""
    host.submit(queue, Io.FLUSH)
    host.run()
    return interrupts(host)


@pytest.mark.parametrize("options", [{}, {"interrupts": "intx"}])
def test_the_threshold_gathers_entries(options):
    host = coalescing(4, 1000, **options)
    for _ in range(2):
        assert [complete(host) for _ in range(4)] == [0, 0, 0, 1]
        assert len(host.reap(1)) == 4
    host.wait(2000)
    assert interrupts(host) == 0


def test_the_time_runs_from_a_batchs_first_entry():
    host = coalescing(3, 300)
    # A full batch leaves a timer behind, which must not end the next.
    assert [complete(host) for _ in range(3)] == [0, 0, 1]
    host.wait(100)
    complete(host)
    host.wait(100)
    complete(host)
    host.wait(199)
    assert interrupts(host) == 0
    host.wait(1)
    assert interrupts(host) == 1


@pytest.mark.parametrize(("entries", "microseconds"), [(1, 500), (8, 0)])
def test_either_zero_turns_it_off(entries, microseconds):
    assert complete(coalescing(entries, microseconds)) == 1


def test_vectors_count_apart_and_may_opt_out():
    host = coalescing(2, 1000)
    assert [complete(host, queue) for queue in (1, 2, 1, 2)] == [0, 0, 1, 1]
    host.admin(Admin.SET_FEATURES, 9, 1 << 16 | 2)
    assert interrupts(host) == 1  # the admin queue never waits
    assert [complete(host, queue) for queue in (1, 2)] == [0, 1]
    flags = [host.admin(Admin.GET_FEATURES, 9, v).result for v in (1, 2)]
    assert flags == [1, 1 << 16 | 2]


@pytest.mark.parametrize("ending", [lambda host: host.reap(1), Host.reset])
def test_no_interrupt_follows_entries_that_have_gone(ending):
    host = coalescing(4, 100)
    complete(host)
    ending(host)
    host.wait(200)
    assert interrupts(host) == 0


def test_another_queues_doorbell_does_not_assert_the_pin():
    host = coalescing(4, 100, interrupts="intx")
    complete(host, 1)
    complete(host, 2)
    host.reap(2)
    assert (interrupts(host), host.bench.intx_pending()) == (0, False)
    host.wait(100)
    assert interrupts(host) == 1


@pytest.mark.parametrize(("pause", "left"), [(0, 400), (900, 0)])
def test_a_timer_outlives_a_stop_and_a_checkpoint(tmp_path, pause, left):
    host = coalescing(4, 500)
    complete(host)
    host.wait(100)
    for each in (host.restored(str(tmp_path / "file")), host):
        each.wait(pause)
        assert interrupts(each) == 0
        each.bench.resume_fetching()
        if left:
            each.wait(left - 1)
            assert interrupts(each) == 0
        each.wait(min(left, 1))
        assert interrupts(each) == 1
