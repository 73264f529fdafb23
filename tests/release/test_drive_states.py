"""Drives go on from the release's images and checkpoints as the release did.

Each state is also saved again in today's version, which must lose nothing.
"""

import pytest
from release.drive_states import first_run, from_checkpoint, from_image, play
from release.fixtures import corrected, differences, recorded, unpacked

DRIVES = corrected(recorded("drives"))


def each(kind):
    return pytest.mark.parametrize(
        ("drive", "file"),
        [(drive, file) for drive in DRIVES for file in DRIVES[drive][kind]],
    )


@pytest.mark.parametrize("drive", DRIVES)
def test_a_run_from_the_start(drive, tmp_path):
    _, ours = first_run(DRIVES[drive]["case"], tmp_path / "log.csv")
    assert differences(DRIVES[drive]["first_run"], ours) == []


@each("images")
def test_an_image(drive, file, tmp_path):
    case, expected = DRIVES[drive]["case"], DRIVES[drive]["images"][file]
    stored, again = unpacked("drives") / drive / file, tmp_path / "again"
    # With the settings that it was saved with, so that saving starts no work.
    from_image(case | {"later": {}}, stored).save(str(again))
    for image in stored, again:
        ours = play(from_image(case, image), tmp_path / "log.csv")
        assert differences(expected, ours) == [], image.name


@each("checkpoints")
def test_a_checkpoint(drive, file, tmp_path):
    case, record = DRIVES[drive]["case"], DRIVES[drive]["checkpoints"][file]
    stored, again = unpacked("drives") / drive / file, tmp_path / "again"
    from_checkpoint(case, stored, record["taken"]).save_checkpoint(str(again))
    for checkpoint in stored, again:
        model = from_checkpoint(case, checkpoint, record["taken"])
        ours = play(model, tmp_path / "log.csv")
        assert differences(record["then"], ours) == [], checkpoint.name
