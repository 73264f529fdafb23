"""Prints docs/reference.md from the declarations in the C++ sources."""

import re
from collections.abc import Iterator

from gemflash import Drive
from gemflash.settings.schema import Setting, drive_settings
from gemflash.support.native import core

UNITS = ("count", "bytes", "ps", "J", "ratio")
HEAD = """\
# Settings and statistics

This page lists every setting of a drive, and every counter in a result. Give a
setting in a [drive file](drives.md), or on the command line:

```sh
gemflash run --set nand.t_read=40us --json
```

The defaults are those of a drive file that extends nothing; `gemflash drives
NAME` prints a preset's values. The page is made by `util/make_reference.py`.
The settings of [emulated files](syscall.md#the-model) and of
[memory](memory.md#the-model) are on their own pages, as are the statistics of
[real firmware](firmware.md#results)."""
STATISTICS = """
## Statistics

They are under `stats` in a result, and in gem5's `stats.txt`.

| Name | Unit | Meaning |
|-|-|-|"""


def row(setting: Setting) -> str:
    values = setting.range.replace("|", ", ").replace("..", " to ")
    values = "true, false" if setting.kind == "flag" else values
    default = f"`{setting.default}`" if setting.default else ""
    return f"| `{setting.key}` | {default} | {values} | {setting.meaning} |"


def lines() -> Iterator[str]:
    yield HEAD
    sections: dict[str, list[Setting]] = {}
    for key, setting in drive_settings().items():
        sections.setdefault(key.partition(".")[0], []).append(setting)
    for section, settings in sections.items():
        yield f"\n## {section}\n"
        yield "| Key | Default | Values | Meaning |\n|-|-|-|-|"
        yield from map(row, settings)
    yield STATISTICS
    meanings: dict[str, tuple[int, str]] = {}
    for changes in ({}, {"ftl.mapping": "zoned"}, {"fdp.handles": 1}):
        settings = Drive(settings=changes).settings
        meanings |= core.Drive(settings, precondition="empty").meanings()
    general = {
        re.sub(r"\b(channel|die)\d+\.", r"\1s[N].", name): described
        for name, described in meanings.items()
        if not name.startswith("facts.")
    }
    for name, (unit, meaning) in general.items():
        yield f"| `{name}` | {UNITS[unit]} | {meaning} |"


if __name__ == "__main__":
    print(*lines(), sep="\n")
