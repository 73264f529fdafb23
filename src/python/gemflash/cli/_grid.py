"""--vary and --price, for the commands that try many designs."""

import argparse
import re

from ..support.errors import InputError

# Brackets keep a value's own commas, as in [40us,60us],[50us,70us].
_VALUE = re.compile(r"\s*(?:\[([^][]*)\]\s*|([^,]*))(?:,|$)")


def add_grid_options(
    parser: argparse._ActionsContainer, meaning: str, *, required: bool
) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        required=required,
        metavar="KEY=A,B,C",
        help=f"{meaning}; repeatable. Put a value that has commas in [ ]",
    )
    parser.add_argument(
        "--price",
        action="append",
        default=[],
        metavar="PART=COST",
        help="of one die, channel, dram, core, decoder or dma (default 1 "
        "each), or of a setting's value, as in host.link:pcie4x4=5",
    )


def _pairs(option: str, given: list[str], form: str) -> dict[str, str]:
    pairs = {}
    for text in given:
        key, _, value = (part.strip() for part in text.partition("="))
        if not value or key in pairs:
            raise InputError(
                f"{option} {text}: write each one once, as {form}"
            )
        pairs[key] = value
    return pairs


def _values(text: str) -> list[str]:
    found = [
        (listed or plain).strip() for listed, plain in _VALUE.findall(text)
    ]
    # The pattern matches once more at the very end.
    return found if text.endswith(",") else found[:-1]


def varied_from(args: argparse.Namespace) -> dict[str, list[str]]:
    pairs = _pairs("--vary", args.vary, "KEY=A,B,C")
    return {key: _values(text) for key, text in pairs.items()}


def prices_from(args: argparse.Namespace) -> dict[str, float]:
    prices = {}
    for name, text in _pairs("--price", args.price, "PART=COST").items():
        try:
            prices[name] = float(text)
        except ValueError:
            raise InputError(f"--price {name}={text}: give a number") from None
    return prices
