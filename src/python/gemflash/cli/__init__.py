"""The gemflash command. Each module here with a `main` is a subcommand."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from ..support.errors import INTERRUPTED, InputError, RunError
from ..support.version import __version__


def _parser(wanted: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gemflash",
        description="Cycle-level NAND flash and an NVMe SSD, in gem5 or "
        "on their own.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    # Only the command in use is imported, to keep start-up short.
    for name in [wanted] if wanted in names and wanted[0] != "_" else names:
        if name[0] != "_":
            module = importlib.import_module(f"{__name__}.{name}")
            command = commands.add_parser(
                name,
                help=str(module.__doc__).splitlines()[0],
                description=module.__doc__,
                allow_abbrev=False,
            )
            module.configure(command)
            command.set_defaults(main=module.main)
    return parser


def _dispatch(arguments: list[str]) -> int:
    parser = _parser(arguments[0] if arguments else None)
    if arguments[:1] == ["gem5"] and arguments[1:] not in (["-h"], ["--help"]):
        # Its options are gem5's own, which argparse would try to read.
        command = importlib.import_module(f"{__name__}.gem5")
        return int(command.main(argparse.Namespace(arguments=arguments[1:])))
    args = parser.parse_args(arguments)
    return int(args.main(args))


def main(argv: Sequence[str] | None = None) -> int:
    # NumPy's linear algebra is never used, but its threads spin as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except (InputError, RunError) as error:
        print(f"gemflash: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        print(
            "gemflash: the run is out of memory; write less, or use a drive "
            "with fewer blocks or dies",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader left, as `head` does; Python would complain at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
