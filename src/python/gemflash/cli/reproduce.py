"""Rerun a paper's experiments beside its figures.

Exits 1 if a claim is missed. Each miss is shown with its cause.
"""

import argparse
import dataclasses
import importlib
import json
import pkgutil
import sys
import textwrap
from collections import Counter
from pathlib import Path

from .. import papers
from ..papers._claims import Claim
from ..support.errors import InputError
from ._options import (
    add_json_option,
    add_setting_option,
    made_folder,
    settings_from,
)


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
    parser.add_argument(
        "--seed",
        type=int,
        default=1,
        metavar="N",
        help="picks the five seeds of each claim on random work",
    )
    parser.add_argument(
        "--traces",
        type=Path,
        metavar="FOLDER",
        help="use these real traces in place of generated requests",
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="EXPERIMENT",
        help="run just this one; repeatable",
    )
    add_setting_option(parser)
    add_json_option(parser)


def main(args: argparse.Namespace) -> int:
    from ..papers._setup import Setup
    from ..workload.player import whole_runs_only

    if not 0 <= args.seed < 2**32:
        raise InputError("--seed: give a whole number from 0 to 2^32 - 1")
    if args.traces and not args.traces.is_dir():
        raise InputError(f"--traces: {args.traces} is not a folder; name one")
    changes = tuple(settings_from(args).items())
    setup = Setup(args.seed, args.traces, changes, tuple(args.only))
    folder = (
        None if args.no_plots else made_folder("--plots", Path(args.plots))
    )
    paper = importlib.import_module(f"{papers.__name__}.{args.paper}")
    if sys.stderr.isatty():
        print("Running; a whole paper takes minutes.", file=sys.stderr)
    with whole_runs_only():
        claims: list[Claim] = paper.reproduce(folder, setup)
    if args.json:
        rows = [
            dataclasses.asdict(claim) | {"verdict": claim.verdict}
            for claim in claims
        ]
        print(json.dumps(rows, indent=2, allow_nan=False))
    else:
        counts = Counter(claim.verdict for claim in claims)
        print(*map(_text, claims), sep="\n")
        print(
            f"\n{counts['holds']} hold, {counts['missed']} are missed, "
            f"{counts['shown']} are only shown and {counts['omitted']} cannot "
            "be reproduced."
        )
    if folder:
        print(f"The plots are in {folder}", file=sys.stderr)
    return int(any(claim.holds is False for claim in claims))


def _text(claim: Claim) -> str:
    def figure(value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:.4g}"

    ours = figure(claim.ours)
    if claim.interval is not None and not isinstance(claim.ours, str):
        ours += f" +/- {claim.interval:.2g}"
    parts = {
        "paper": figure(claim.paper),
        "ours": ours,
        "must be": claim.tolerance,
        "assumed": claim.assumed,
        "chosen": claim.chosen,
        "note": claim.note,
    }
    lines = [
        textwrap.fill(
            text,
            79,
            initial_indent=f"{'':8}{label + ':':9}",
            subsequent_indent=" " * 17,
        )
        for label, text in parts.items()
        if text
    ]
    verdict = "MISSED" if claim.holds is False else claim.verdict
    heading = f"{verdict:<8}{claim.claim} [{claim.experiment}]"
    return "\n".join([heading, *lines])
