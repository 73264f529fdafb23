"""Run the conformance suite on an extension or a firmware.

Each case is a small drive under a load that is hard on an FTL, with every read
verified. It exits 1 at the first that fails, and gives the command to repeat.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..support.errors import InputError, RunError
from ._options import add_json_option


class _Step(NamedTuple):
    name: str
    # Returns why the case does not apply, if it does not.
    run: Callable[[], str | None]
    command: str


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER_OR_ELF")
    add_json_option(parser)


def _of_firmware(named: str) -> tuple[dict[str, str], list[_Step]]:
    from ..drive import Drive
    from ..firmware import load
    from ..studies.conformance import CASES, command_for, run_case

    firmware = load(named)
    # A file that is no firmware is bad input, not a failed case.
    Drive(firmware=firmware)

    def run(case: str) -> None:
        run_case(firmware, case)

    return firmware.described(), [
        _Step(case, partial(run, case), command_for(named, case))
        for case in CASES
    ]


def _of_extension(named: str) -> tuple[dict[str, str], list[_Step]]:
    from ..studies.conformance import extension_trials

    trials = extension_trials(named)
    return trials[0].extension.described(), [
        _Step(str(trial), trial.run, trial.command()) for trial in trials
    ]


def main(args: argparse.Namespace) -> int:
    from ..firmware.build import is_firmware

    theirs = Path(args.folder).is_dir() and not is_firmware(Path(args.folder))
    described, steps = (_of_extension if theirs else _of_firmware)(args.folder)
    passed, refused, failure = [], {}, None
    for case, run, command in steps:
        try:
            refusal = run()
        except (InputError, RunError) as error:
            failure = {"case": case, "error": str(error), "command": command}
            break
        if refusal:
            refused[case] = refusal
        else:
            passed.append(case)
        if not args.json:
            line = (
                f"refused {case}: {refusal}" if refusal else f"ok      {case}"
            )
            print(line, flush=True)
    if not (passed or failure):
        case, _, command = steps[0]
        error_text = "every drive was refused, so nothing was checked"
        failure = {"case": case, "error": error_text, "command": command}
    if args.json:
        document = {"schema": 1, "extensions": [described]}
        document |= {"passed": passed, "refused": refused, "failure": failure}
        print(json.dumps(document, indent=2))
    elif failure:
        print("FAILED  {case}\n{error}\nRepeat it with:".format(**failure))
        print(f"    {failure['command']}")
    return int(failure is not None)
