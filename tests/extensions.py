"""What the tests of extensions share."""

from pathlib import Path

from gemflash.extension import template

FAULTY = Path(__file__).parent / "extension/faulty"
WATCHERS = Path(__file__).parent / "extension/watchers"
WORN = {"ecc.type": "bch", "errors.model": "fixed", "errors.rate": 0.006}
# For each kind, a drive on which it is asked to choose.
EXERCISING = {
    "victim": {},
    "allocation": {},
    "separation": {},
    "pacing": {},
    "eviction": {"buffer.read_cache": "256KiB"},
    "scheduler": {},
    "retry": WORN | {"retry.levels": 8},
    "channel": {"channel.scheduler": "fifo"},
    "ftl": {},
}
DRIVE = {"geometry.channels": 1, "geometry.ways": 2, "geometry.dies": 1}
DRIVE |= {"geometry.blocks": 32, "geometry.pages": 8}
DRIVE |= {"ftl.over_provisioning": 0.5}
JOBS = """
[global]
rw=randrw
bs=8k
ioengine=libaio
size=2m
io_size=1g
number_ios=1500
norandommap
[shallow]
iodepth=2
[deep]
iodepth=32
"""


def options(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def made(kind, folder, *edits, python=False):
    """What `gemflash new` makes, with each pair of an old and a new text."""
    file = template.new(kind, folder, python=python)
    text = file.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)
    return folder
