"""What happens at one instant does not depend on how events are kept."""

import pytest

from gemflash import Drive, Trace
from gemflash.nand import Address, Bench

US = 10**6
# A cycle takes 1 us, a page's data 16, and the protocol has no waits.
ROUND = {
    "geometry.ways": 3,
    "geometry.dies": 1,
    "geometry.blocks": 16,
    "geometry.page_size": 512,
    "ftl.mapping_unit": 0,
    "channel.rate": "32MT/s",
    "channel.t_cycle": "1us",
    **{f"channel.t_{wait}": 0 for wait in ("wb", "rhw", "adl", "ccs")},
    **{f"nand.t_{wait}": 0 for wait in ("dbsy", "suspend", "resume")},
    "nand.suspend": "erase",
    "nand.t_read": "20us",
    "nand.t_prog": "112us",
    "nand.t_erase": "200us",
}


def test_the_time_at_which_a_suspended_erase_would_have_ended_is_nothing():
    nand = Bench("reference", ROUND)
    with nand.together():
        # It would end at 5 + 200 us, but the read suspends it.
        nand.erase(Address(die=0))
        nand.delay(us=10)
        nand.read(Address(die=0, block=1), priority="read")
        nand.delay(us=60)
        # It ends at 70 + 7 + 16 + 112 = 205 too.
        nand.program(Address(die=2), bytes(512))
        nand.read(Address(die=2))
        nand.delay(us=78)
        # So does the first one's data: 148 + 14 + 20 + 7 + 16.
        first, second = (nand.read(Address(1, plane)) for plane in (0, 1))
    assert first.end_ps == 205 * US
    # A command goes before data, so die 2's read takes 7 us first.
    assert second.end_ps == (205 + 7 + 7 + 16) * US


@pytest.mark.parametrize("seconds", [1, 281, 282, 3600, 150 * 86400])
def test_reads_take_as_long_after_any_pause(seconds):
    """Alarms count from an epoch, which must move every 2^48 ps."""
    reads = [(n * seconds / 3, "read", 0, 8192) for n in range(4)]
    latency = Drive("reference").run(Trace(reads)).stats.host.latency
    alone = Drive("reference").run(Trace(reads[:1])).stats.host.latency
    assert latency.mean == latency.max == alone.max
