"""A map that is cached in the host's memory, against hand arithmetic."""

import pytest
from small_drives import KIB, one_by_one, small

from gemflash import InputError

# The controller has one translation page, of 1,024 units' entries.
DEMAND = {"ftl.mapping": "demand", "ftl.map_cache": "4KiB"}
DEMAND |= {"geometry.blocks": 64, "geometry.pages": 256}
DEMAND |= {"host.link": "pcie3x1", "host.latency": "1us"}
LENT = DEMAND | {"ftl.host_memory": "16KiB"}
# A lane carries 8 GT/s at 128b/130b. A page takes 16 packets with 20 bytes of
# overhead each, and the request and its answer each have the link's latency.
CROSSING_US = (4096 + 16 * 20) / (8e3 * 16 / 130) + 2


def latencies(changes, pages):
    with small(changes).open() as drive:
        for page in pages:
            drive.submit("read", page * 1024 * 4 * KIB, 4 * KIB)
            yield drive.wait().latency_us


def test_a_miss_in_the_controller_crosses_the_link():
    first, _, crossed, at_hand = latencies(LENT, [0, 1, 0, 0])
    assert crossed - at_hand == pytest.approx(CROSSING_US, abs=0.002)
    # With no host memory, it is read from flash again.
    assert [*latencies(DEMAND, [0, 1, 0])][-1] == pytest.approx(first, abs=0.1)
    assert first - at_hand > 75


def test_the_pages_that_cross_are_counted():
    """Four fit, so the fifth evicts page 0, which flash must give again."""
    pages = [0, 1, 0, 1, 2, 3, 4, 0]
    reads = [("read", 1024 * page) for page in pages]
    ftl = one_by_one(small(LENT), reads).stats.ftl
    assert (ftl.map_reads, ftl.map_link_writes) == (6, 6)
    assert (ftl.map_link_reads, ftl.host_memory_bytes) == (2, 16 * KIB)


def test_a_changed_page_goes_back_to_the_host():
    steps = [("write", 0), ("read", 1024)]
    assert one_by_one(small(LENT), steps).stats.ftl.map_link_writes == 2 + 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ftl.host_memory": "4KiB"}, "more than the 4KiB of ftl.map_cache"),
        ({"ftl.host_memory": "9KiB"}, "a multiple of 4KiB"),
        ({"host.link": "sata3"}, "a SATA drive cannot"),
        ({"ftl.map_caching": "entries"}, "whole translation pages"),
    ],
)
def test_what_cannot_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small(LENT | changes)
