"""The gemflash command. Each module here with a `main` is a subcommand."""

import argparse
import errno
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..support.errors import INTERRUPTED, InputError, RunError
from ..support.opening import shown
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
    if not arguments:
        parser.exit(2, parser.format_help())
    args = parser.parse_args(arguments)
    return int(args.main(args))


def _settle_streams() -> None:
    """Gives closed standard streams a descriptor, which a file might take."""
    # Standard output gets one that cannot be written, so that loss is seen.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            flags = os.O_WRONLY if name == "stderr" else os.O_RDONLY
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _tell(message: object) -> None:
    with suppress(OSError):
        print(f"gemflash: {message}", file=sys.stderr, flush=True)


def _failed_call(error: OSError) -> int:
    """For what no command foresaw, such as a full disk behind `>`."""
    # Python would try again at exit, and complain.
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # After a broken pipe the reader has left, as `head` does.
    if not isinstance(error, BrokenPipeError):
        what = shown(str(error.filename or "cannot write the output"))
        _tell(f"{what}: {error.strerror or error}")
    return 2 if error.errno in (errno.ENAMETOOLONG, errno.ELOOP) else 1


def main(argv: Sequence[str] | None = None) -> int:
    # NumPy's linear algebra is never used, but its threads spin as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _settle_streams()
    try:
        try:
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()
    except (InputError, RunError) as error:
        _tell(error)
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        _tell(
            "the run is out of memory; write less, keep fewer requests "
            "outstanding, or use a drive with fewer blocks or dies"
        )
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        return _failed_call(error)
