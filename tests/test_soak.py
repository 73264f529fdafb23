"""A few of the drives that soak.py runs by the thousand."""

import pytest
from soak import KINDS, soak


@pytest.mark.parametrize(
    "kind", dict.fromkeys(KINDS), ids=lambda k: k.__name__
)
def test_each_kind_of_drive_is_served(kind, tmp_path):
    name, counts = soak(KINDS.index(kind), tmp_path)
    assert name == kind.__name__
    assert counts["served"] > 0
