"""List the presets, or print one drive in full.

A drive is printed as a TOML file that --drive accepts, with its capacity,
effective spare and ceilings in the comment at the top. That also converts
MQSim's or SimpleSSD's drive file.
"""

import argparse
import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from ..support.errors import InputError
from ..support.sizes import size_text
from ..support.tables import table
from ._options import (
    add_extension_option,
    add_json_option,
    add_setting_option,
    add_shrink_option,
    settings_from,
    warn,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="PRESET_OR_FILE")
    add_setting_option(parser)
    add_shrink_option(parser)
    add_extension_option(parser)
    add_json_option(parser)


def main(args: argparse.Namespace) -> int:
    from ..drive import Drive
    from ..settings.config import FORMAT, presets

    if args.name is not None:
        drive = Drive(
            args.name,
            settings_from(args),
            shrink=args.shrink,
            extensions=args.extension,
        )
        described = drive.describe()
        for note in drive.settings.notes:
            warn(note)
        if args.json:
            print(json.dumps(described, indent=2))
        else:
            notes = [
                line
                for note in drive.settings.notes
                for line in textwrap.wrap(note, 77)
            ]
            print(
                *(f"# {line}" for line in _facts(described) + notes), sep="\n"
            )
            print(f"format = {FORMAT}", *_toml(described["drive"]), sep="\n")
        return 0
    changes = {
        "set": args.set,
        "shrink": args.shrink != 1,
        "extension": args.extension,
    }
    for option in filter(changes.get, changes):
        raise InputError(f"--{option}: name the drive that it should change")
    drives = {name: Drive(name) for name in presets()}
    rows = [
        {
            "name": name,
            "description": drive.settings.description,
            "capacity_bytes": drive.capacity,
        }
        for name, drive in drives.items()
    ]
    listing = [
        (name, f"{size_text(d.capacity):>10}  {d.settings.description}")
        for name, d in drives.items()
    ]
    print(json.dumps(rows, indent=2) if args.json else table(listing))
    return 0


def _facts(described: Mapping[str, Any]) -> list[str]:
    ceilings = described["ceilings_mb_per_s"]
    link = ceilings["link"]
    return table(
        [
            (
                "Capacity",
                f"{size_text(described['capacity_bytes'])} "
                f"({described['capacity_bytes']:,} bytes), of "
                f"{size_text(described['physical_bytes'])} of flash",
            ),
            (
                "Effective spare",
                "over-provisioning "
                f"{described['effective_over_provisioning']:.4f}, spare "
                f"factor {described['effective_spare_factor']:.4f}, with "
                f"{described['units_per_group']:,} units to a group",
            ),
            ("Program unit", size_text(described["program_unit_bytes"])),
            (
                "Die ceiling",
                f"read {ceilings['die_read']:,.0f} MB/s, "
                f"program {ceilings['die_program']:,.0f} MB/s",
            ),
            ("Channel ceiling", f"{ceilings['channel']:,.0f} MB/s"),
            ("Link ceiling", f"{link:,.0f} MB/s" if link else "none"),
        ]
    ).splitlines()


def _toml(tree: Mapping[str, Any], section: str = "") -> Iterator[str]:
    if section:
        yield f"\n[{section}]"
    for name, value in tree.items():
        if not isinstance(value, dict):
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _toml(value, f"{section}.{name}".lstrip("."))
