"""Hot and cold data in groups of their own."""

import pytest
from small_drives import small, writes

from gemflash import Drive, InputError, Job

HOT_COLD = {"ftl.separation": "hot-cold"}
TWO_DIES = {"geometry.channels": 2, "geometry.ways": 1, "geometry.dies": 1}
TWO_DIES |= {"geometry.blocks": 256, "geometry.pages": 64}
SKEWED = {"random_distribution": "zoned:90/10:10/90", "scatter": 1}
DRIVES = {
    "plain": ("reference", TWO_DIES),
    "more spare": ("reference", TWO_DIES | {"ftl.over_provisioning": 0.28}),
    "buffered, striped and paced": (
        "tlc-nvme",
        {"geometry.channels": 1, "geometry.pages": 24},
    ),
}


def waf(preset, changes, start="workload", **keys):
    job = Job(rw="randwrite", bs="8k", iodepth=16, requests=40_000, **keys)
    result = Drive(preset, changes, precondition=start).run(job, warmup=10_000)
    return result.waf


@pytest.mark.parametrize("name", DRIVES)
def test_a_third_less_amplification_when_90_percent_go_to_10(name):
    preset, changes = DRIVES[name]
    together = waf(preset, changes, **SKEWED)
    assert waf(preset, changes | HOT_COLD, **SKEWED) < 2 / 3 * together


def test_the_timed_drive_reaches_what_ageing_does():
    job = Job(rw="randwrite", bs="8k", iodepth=16, requests=50_000, **SKEWED)
    changes = TWO_DIES | HOT_COLD | {"ftl.over_provisioning": 0.15}
    timed = Drive("reference", changes).run(job, warmup=400_000)
    aged = waf("reference", changes, **SKEWED)
    assert timed.waf == pytest.approx(aged, rel=0.1)


def test_uniform_writes_lose_only_the_spare_of_two_more_open_groups():
    """Of 16.7 spare groups a die leaves 2 unused, and with them 3."""
    plain = waf("reference", TWO_DIES, "steady")
    sorted_ = waf("reference", TWO_DIES | HOT_COLD, "steady")
    assert sorted_ / plain == pytest.approx(14.7 / 13.7, rel=0.05)


def test_an_image_can_gain_streams_but_not_lose_them(tmp_path):
    plain, sorted_ = tmp_path / "plain", tmp_path / "sorted"
    small(precondition="steady").save_image(plain)
    small(HOT_COLD, image=plain).run(writes(2000), save_image=sorted_)
    assert small(HOT_COLD, image=sorted_).run(writes(500)).waf > 1
    with pytest.raises(InputError, match="the saved state has 2 streams"):
        small(image=sorted_).run(writes(1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buffer.size": "4KiB"}, "for each stream .* at least 8KiB"),
        ({"ftl.copyback": True}, "cannot be sorted into streams"),
        ({"ftl.over_provisioning": 0.1}, "too little spare"),
        ({"ftl.mapping": "waf"}, "assumes its amplification"),
    ],
)
def test_what_cannot_work_with_streams_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        small(HOT_COLD | changes)
