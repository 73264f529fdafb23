"""The FTL that is only a factor of write amplification."""

import numpy as np
import pytest
from small_drives import small, writes

from gemflash import InputError, Job

WIDE = {"geometry.channels": 2, "geometry.dies": 2, "geometry.planes": 2}


def model(factor, changes=None, **options):
    settings = {"ftl.mapping": "waf", "ftl.waf": factor} | (changes or {})
    return small(settings, **{"verify": False} | options)


@pytest.mark.parametrize("factor", [1, 1.2, 7.5])
def test_the_factor_becomes_reads_programs_and_erases(factor):
    result = model(factor, WIDE).run(writes(4000, iodepth=16))
    dies = [die for each in result.stats["channels"] for die in each["dies"]]
    work = {
        k: sum(die[k] for die in dies) for k in ("reads", "programs", "erases")
    }
    assert result.waf == pytest.approx(factor, rel=0.002)
    assert work["programs"] == pytest.approx(4000 * factor, rel=0.002)
    assert work["reads"] == work["programs"] - 4000
    assert work["erases"] == pytest.approx(work["programs"] / 16, abs=8)


@pytest.mark.parametrize(
    ("spare", "expected"), [(0.07, 7.001), (0.28, 2.402), (0.5, 1.681)]
)
def test_the_derived_factor_is_greedys_closed_form(spare, expected):
    shape = {"geometry.blocks": 2000, "geometry.pages": 64}
    shape["ftl.over_provisioning"] = (1 + spare) * 2000 / 1998 - 1
    result = model(0, shape).run(writes(1))
    assert result.stats.ftl.factor == pytest.approx(expected, abs=0.002)


def test_it_predicts_the_real_ftl():
    shape = WIDE | {"geometry.blocks": 128, "buffer.size": "256KiB"}
    job = writes(30_000, iodepth=32)
    real = small(shape, precondition="steady", verify=False).run(job)
    assert model(0, shape).run(job).iops == pytest.approx(real.iops, rel=0.1)


def test_reads_are_those_of_a_filled_drive():
    job = Job(rw="randread", bs="12k", iodepth=8, requests=500)
    shape = WIDE | {"geometry.page_size": "8KiB", "ftl.mapping_unit": "4KiB"}
    assert (
        model(3, shape).run(job).latency_us == small(shape).run(job).latency_us
    )


def test_it_turns_read_only_once_worn():
    result = model(2, {"nand.endurance": 2}).run(writes(2000, iodepth=8))
    assert result.stats.ftl.read_only
    assert 0 < result.requests.failed < result.requests.completed == 2000


def test_an_image_carries_it_on_but_suits_no_other_mapping(tmp_path):
    image = tmp_path / "drive.image"
    model(2).run(writes(333), save_image=image)
    assert model(2, image=image).run(writes(1000)).waf == pytest.approx(2)
    with pytest.raises(InputError, match="has waf for ftl"):
        small(image=image).run(writes(1))


@pytest.mark.parametrize(
    "options",
    [{"verify": True}, {"precondition": "empty"}, {"victim_policy": len}],
)
def test_what_needs_a_map_is_refused(options):
    with pytest.raises(InputError, match="mapping: waf keeps no map"):
        model(2, **options).run(writes(1))


@pytest.mark.parametrize("threshold", [0, 0.3])
def test_the_binomial_factor_is_that_of_independent_blocks(threshold):
    shape = {"geometry.blocks": 1001, "geometry.pages": 32}
    shape |= {"ftl.over_provisioning": 1001 / 800 - 1}
    shape |= {"ftl.waf_model": "binomial", "ftl.gc_threshold": threshold}
    # A page survives each later block's writes with the chance e^(-1/800).
    churned = round(200 * (1 - threshold))
    later = np.array([*[churned] * 800, *np.arange(churned) + 0.5])
    rng = np.random.default_rng(1)
    valid = rng.binomial(32, np.exp(-later / 800), (3000, len(later)))
    assert model(0, shape).run(writes(1)).stats.ftl.factor == pytest.approx(
        32 / (32 - valid.min(axis=1).mean()), rel=0.01
    )


@pytest.mark.parametrize("handles", [1, 2])
def test_placement_handles_are_refused_by_their_name(handles):
    with pytest.raises(InputError, match=r"^fdp\.handles: .* places no data"):
        model(2, {"fdp.handles": handles})


def test_a_victim_policy_is_pointed_out():
    [warning] = model(2, {"ftl.gc": "fifo"}).idle_settings(over_nvme=False)
    assert warning == "ftl.mapping waf does not follow ftl.gc"
