"""Check a bus trace against the ONFI rules, or draw it as a waveform.

Make the trace with `gemflash run --bus-trace FILE`. --check needs the run's
--drive and --set, and exits 1 if a rule is broken.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from ..support.errors import InputError
from ._options import add_json_option, add_setting_option, settings_from

_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE")
    parser.add_argument(
        "--vcd", metavar="FILE", help="write a waveform, as for GTKWave"
    )
    parser.add_argument(
        "--channel",
        type=int,
        action="append",
        metavar="N",
        help="draw only this channel; repeatable",
    )
    parser.add_argument(
        "--check", action="store_true", help="judge every cycle"
    )
    parser.add_argument(
        "--drive", metavar="PRESET_OR_FILE", help="(default: tlc-nvme)"
    )
    add_setting_option(parser)
    add_json_option(parser)


def main(args: argparse.Namespace) -> int:
    if not (args.vcd or args.check):
        raise InputError("bus: nothing to do; give --check or --vcd FILE")
    if not args.check and (args.drive or args.set or args.json):
        raise InputError("--drive, --set and --json go with --check; add it")
    if args.channel and not args.vcd:
        raise InputError("--channel: it goes with --vcd; add that")
    if args.vcd:
        _draw(args.trace, Path(args.vcd), args.channel)
    return _check(args) if args.check else 0


def _draw(source: str, path: Path, wanted: list[int] | None) -> None:
    from ..nand.trace import BusTrace
    from ..nand.waveform import write_vcd

    trace = BusTrace(source)
    channels = sorted(set(wanted or trace.shapes))
    for channel in set(channels) - trace.shapes.keys():
        raise InputError(
            f"--channel {channel}: the trace has no such channel; use one of "
            + ", ".join(map(str, trace.shapes))
        )
    # A damaged row must come to light before the file is overwritten.
    for _ in trace:
        pass
    try:
        if path.exists() and path.samefile(source):
            raise InputError(f"--vcd: {path} is the trace; name another file")
        write_vcd(trace, path, channels)
    except OSError as error:
        raise InputError(
            f"--vcd: cannot write {path}: {error.strerror}; name another file"
        ) from None


def _check(args: argparse.Namespace) -> int:
    from ..nand import Bench
    from ..nand.checker import Finding, check
    from ..nand.trace import BusTrace

    settings = settings_from(args)
    # The model's own messages are the best for a bad setting.
    Bench(args.drive, settings, keep_data=False)
    first: list[Finding] = []
    broken: Counter[str] = Counter()
    for finding in check(args.trace, args.drive, settings):
        broken[finding.rule] += 1
        if len(first) < _SHOWN:
            first.append(finding)
    rows = sum(1 for _ in BusTrace(args.trace))
    if args.json:
        findings = [finding._asdict() for finding in first]
        document = {"rows": rows, "broken": broken, "first": findings}
        print(json.dumps({"schema": 1, **document}, indent=2))
    else:
        for line, rule, text in first:
            print(f"{args.trace}:{line}: {rule}: {text}")
        counts = ", ".join(f"{rule} {n:,}" for rule, n in broken.most_common())
        print(f"{rows:,} rows; rules broken: {counts or 'none'}")
    return 1 if broken else 0
