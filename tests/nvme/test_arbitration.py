"""The order in which waiting commands reach the drive (NVMe 1.4, 4.13)."""

from collections import Counter

import pytest
from nvme.driver import (
    ENABLE,
    HIGH,
    LOW,
    MEDIUM,
    URGENT,
    WEIGHTED,
    Admin,
    Host,
    Io,
    extent,
)

NO_BURST_LIMIT = 7


def weights(high, medium, low, burst=NO_BURST_LIMIT):
    return (high - 1) << 24 | (medium - 1) << 16 | (low - 1) << 8 | burst


def contenders(priorities, rules, each, mechanism=WEIGHTED, **options):
    """A stopped controller with `each` reads waiting in queues 1 and on."""
    host = Host(**options).enable(configuration=ENABLE | mechanism)
    host.admin(Admin.SET_FEATURES, 1, rules)
    for queue, priority in enumerate(priorities, 1):
        host.create_cq(queue, 256)
        host.create_sq(queue, 256, priority=priority)
    host.bench.stop_fetching()
    for queue in range(1, len(priorities) + 1):
        for _ in range(each):
            host.submit(queue, Io.READ, *extent(8 * queue, 1))
    return host


def served(host):
    """The queue of each command that reaches the drive, as digits."""
    host.bench.resume_fetching()
    host.run()
    return "".join(str(first // 8) for _, first, *_ in host.drive_commands())


def test_round_robin_ignores_priorities_and_weights():
    host = contenders(
        [LOW, URGENT, HIGH], weights(9, 1, 1), 4, 0, max_commands=1
    )
    assert served(host) == "123" * 4


def test_classes_share_by_weight_after_the_urgent():
    host = contenders(
        [LOW, MEDIUM, HIGH, URGENT], weights(3, 2, 1), 6, max_commands=1
    )
    assert served(host) == "444444" + "333221" * 2 + "221" + "111"


def test_the_queues_of_a_class_share_its_weight():
    host = contenders([HIGH, HIGH, LOW], weights(3, 1, 1), 3, max_commands=1)
    assert served(host) == "1213" + "2123" + "3"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("burst", [0, 2, NO_BURST_LIMIT])
def test_shares_hold_with_many_commands_under_way(burst, seed):
    rules = weights(8, 3, 1, burst)
    host = contenders(
        [HIGH, MEDIUM, LOW], rules, 100, max_commands=6, seed=seed
    )
    # Ten rounds; commands that are fetched together may arrive in any order.
    shares = Counter(served(host)[:120])
    assert [shares[q] for q in "123"] == pytest.approx([80, 30, 10], abs=2)


@pytest.mark.parametrize(("burst", "takes"), [(1, [2, 2, 2]), (2, [4, 2])])
def test_a_turn_takes_a_burst_or_the_room_that_is_left(burst, takes):
    host = contenders([LOW] * 3, burst, 8, 0, max_commands=6)
    host.take("read")
    host.bench.resume_fetching()
    host.bench.step()
    assert [size // 64 for _, _, size, _ in host.take("read")] == takes


@pytest.mark.parametrize(("limit", "most"), [(0, 20), (1, 1), (7, 7)])
def test_max_commands_bounds_the_drives_depth(limit, most):
    host = contenders([LOW] * 2, NO_BURST_LIMIT, 10, max_commands=limit)
    host.eagerness = 1
    host.submit(0, Admin.EVENT_REQUEST)  # it takes none of the room
    host.bench.resume_fetching()
    deepest = 0
    while not host.bench.idle():
        host.step()
        done = host.bench.drive_stats()["host.completed"]
        deepest = max(deepest, len(host.bench.drive_commands()) - done)
    assert (deepest, done) == (most, 20)


def test_a_round_goes_on_after_a_checkpoint(tmp_path):
    host = contenders([HIGH, HIGH, LOW], weights(5, 1, 1), 5, max_commands=1)
    host.bench.resume_fetching()
    host.run(until=lambda: len(host.bench.drive_commands()) == 3)
    assert served(host.restored(str(tmp_path / "file"))) == "213212123333"
