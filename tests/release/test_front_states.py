"""Folders and flash memories go on from their states as the release did."""

import pytest
from release.fixtures import recorded, unpacked
from release.front_states import FRONTS, build, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("fronts"))


@pytest.mark.parametrize("front", FRONTS)
def test_the_releases_state_and_ours_lead_to_the_same_commands(program, front):
    run(program, "save", front, "ours")
    for file in unpacked("fronts") / f"{front}.state", "ours":
        commands = run(program, "restore", front, file)
        assert commands == recorded("fronts")[front]
