"""Rerun a paper's experiments beside its figures.

Exits 1 if a claim does not hold.
"""

import argparse
import dataclasses
import importlib
import json
import pkgutil
import sys
import textwrap
from pathlib import Path

from .. import papers
from ..papers._claims import Claim
from ..workload.player import whole_runs_only
from ._options import add_json_option, made_folder


def configure(parser: argparse.ArgumentParser) -> None:
    names = [module.name for module in pkgutil.iter_modules(papers.__path__)]
    parser.add_argument("paper", choices=[n for n in names if n[0] != "_"])
    plots = parser.add_mutually_exclusive_group()
    plots.add_argument(
        "--plots",
        metavar="FOLDER",
        default="gemflash-plots",
        help="where the plots go (default: gemflash-plots)",
    )
    plots.add_argument("--no-plots", action="store_true", help="draw none")
    add_json_option(parser)


def main(args: argparse.Namespace) -> int:
    folder = (
        None if args.no_plots else made_folder("--plots", Path(args.plots))
    )
    paper = importlib.import_module(f"{papers.__name__}.{args.paper}")
    with whole_runs_only():
        claims: list[Claim] = paper.reproduce(folder)
    if args.json:
        rows = [dataclasses.asdict(claim) for claim in claims]
        print(json.dumps(rows, indent=2, allow_nan=False))
    else:
        print(*map(_text, claims), sep="\n")
    if folder:
        print(f"The plots are in {folder}", file=sys.stderr)
    return 0 if all(claim.holds for claim in claims) else 1


def _text(claim: Claim) -> str:
    def figure(value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:.4g}"

    verdict = "holds" if claim.tolerance else "shown"
    lines = [
        f"paper: {figure(claim.paper)}",
        f"ours:  {figure(claim.ours)}"
        + (f"  (must be: {claim.tolerance})" if claim.tolerance else ""),
        *textwrap.wrap(claim.note, 71),
    ]
    heading = f"{verdict if claim.holds else 'MISSED':<8}{claim.claim}"
    return "\n        ".join([heading, *lines])
