"""Controllers go on from the release's NVMe checkpoints as the release did."""

import pytest
from release.fixtures import differences, recorded, unpacked
from release.nvme_states import HOSTS, go_on, stopped_host


@pytest.mark.parametrize("name", HOSTS)
def test_an_nvme_checkpoint(name):
    record = recorded("nvme")[name]
    file = unpacked("nvme") / f"{name}.checkpoint"
    ours = go_on(stopped_host(name), file, record["taken"])
    assert differences(record["then"], ours) == []
