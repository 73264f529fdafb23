"""Hits in each cache equal those of a few lines of Python."""

from random import Random

import pytest
from cache_models import MODELS
from hypothesis import given, settings
from hypothesis import strategies as st
from small_drives import KIB, one_by_one, small

from gemflash import InputError
from gemflash.support.native import core

each_policy = pytest.mark.parametrize("policy", MODELS)
sizes_and_seeds = given(size=st.integers(2, 30), seed=st.integers(0, 2**32))


def skewed(seed, keys, write_share):
    rng = Random(seed)
    return [
        (int(keys * rng.random() ** 3), rng.random() < write_share)
        for _ in range(600)
    ]


def test_every_policy_has_a_model():
    assert sorted(MODELS) == core.policies()["eviction"]


@each_policy
@settings(max_examples=15)
@sizes_and_seeds
def test_the_read_cache(policy, size, seed):
    trace = skewed(seed, 100, 0)
    drive = small(
        {"buffer.read_cache": size * 4 * KIB, "buffer.eviction": policy}
    )
    result = one_by_one(drive, [("read", unit) for unit, _ in trace])
    assert result.stats.buffer.cache_hits == MODELS[policy](trace, size)


def map_hits(policy, size, trace):
    """A translation page of 4 KiB has the entries of 1,024 units."""
    drive = small(
        {"ftl.mapping": "demand", "ftl.map_cache": size * 4 * KIB}
        | {"geometry.blocks": 600, "geometry.pages": 256}
        | {"buffer.eviction": policy}
    )
    requests = [
        ("write" if writes else "read", 1024 * page) for page, writes in trace
    ]
    return one_by_one(drive, requests).stats.ftl.map_hits


@each_policy
@settings(max_examples=8)
@sizes_and_seeds
def test_the_cached_map(policy, size, seed):
    trace = skewed(seed, 100, 0)
    assert map_hits(policy, size, trace) == MODELS[policy](trace, size)


@pytest.mark.parametrize(("policy", "hits"), [("lru", 0), ("cflru", 1)])
def test_the_cached_map_tells_which_pages_are_dirty(policy, hits):
    """The last write has an evicted page 0 written back, and so gone."""
    reads = [(page, False) for page in range(1, 9)]
    trace = [(0, True), *reads, (9, True), (0, False)]
    assert map_hits(policy, 8, trace) == hits


@pytest.mark.parametrize(
    ("changes", "absorbed"),
    [
        # Unit 0 leaves as the oldest, although it was just rewritten.
        ({}, 1),
        ({"buffer.hold_eviction": "lru"}, 2),
        ({"buffer.eviction": "clock"}, 2),
    ],
)
def test_the_writes_that_a_buffer_holds(changes, absorbed):
    holds_three = {"buffer.size": "24KiB", "buffer.hold": 0.5}
    units = [0, 1, 2, 0, 3, 0]
    drive = small(holds_three | changes)
    result = one_by_one(drive, [("write", unit) for unit in units])
    assert result.stats.buffer.absorbed_units == absorbed


@pytest.mark.parametrize("key", ["buffer.eviction", "buffer.hold_eviction"])
def test_an_unknown_policy_is_refused_even_with_no_cache(key):
    with pytest.raises(InputError, match=f"{key}: 'mru' is unknown"):
        small({key: "mru"})


def test_a_policy_with_no_cache_to_serve_is_warned_of():
    [warning] = small({"buffer.eviction": "clock"}).idle_settings(
        over_nvme=False
    )
    assert warning.startswith("buffer.eviction changes nothing")
