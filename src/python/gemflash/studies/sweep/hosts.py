"""Where a point runs: standalone, in gem5, or under Linux in gem5.

A host's `order` is what a point's process needs to know of it, as JSON. It
also checks the point, and is part of the key under which a result is kept.
"""

import argparse
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from ...support.errors import InputError
from ...workload import Job
from .loads import Load

# Options of `gemflash linux` that a sweep may pass on, and vary.
LINUX_SWITCHES = ("ruby", "root")
LINUX_OPTIONS = (
    *("cpu", "cores", "memory", "kernel", "append", "disk", "script"),
    *("stall_limit", "contents", "copy_in", *LINUX_SWITCHES),
)


class Standalone:
    takes_workload = True

    def takes(self, key: str) -> bool:
        return False

    def order(self, load: Load, changes: Mapping[str, Any]) -> dict[str, Any]:
        return {"name": "standalone"}

    def prepare(self) -> None:
        """Builds what the points will need, where progress can be seen."""


class Gem5(Standalone):
    """Plays one synthetic job in gem5, through a FlashJob."""

    def __init__(self, gem5: str | os.PathLike[str] | None = None) -> None:
        self._named = None if gem5 is None else os.fspath(gem5)

    @cached_property
    def _gem5(self) -> Any:
        from ...launch.binary import find_gem5

        return find_gem5(self._named)

    def _binary(self) -> dict[str, Any]:
        return {"gem5": str(self._gem5.binary), "build": self._gem5.identity}

    def order(self, load: Load, changes: Mapping[str, Any]) -> dict[str, Any]:
        one_job = len(load.parts) == 1 and isinstance(load.parts[0], Job)
        if not one_job or any(load.options.values()):
            raise InputError(
                "in gem5 a sweep plays one synthetic job, with no warm-up or "
                "cap; run other workloads standalone, or under Linux"
            )
        return {"name": "gem5", **self._binary()}

    def prepare(self) -> None:
        from ...launch.plugin import environment

        environment(self._gem5)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


class Linux(Gem5):
    """Runs a command in a guest; `options` are those of `gemflash linux`.

    The command is a shell script, or a list of words. A script sees each
    varied key that it names, such as $bs, as a variable.
    """

    takes_workload = False

    def __init__(
        self,
        command: str | Sequence[str],
        gem5: str | os.PathLike[str] | None = None,
        **options: object,
    ) -> None:
        super().__init__(gem5)
        words = [command] if isinstance(command, str) else list(command)
        self._script = words[0] if len(words) == 1 else shlex.join(words)
        self._variables = re.findall(r"\$\{?([a-zA-Z_]\w*)", self._script)
        if len(words) > 1:
            self._variables = []
        for key in options.keys() - LINUX_OPTIONS:
            raise InputError(
                f"{key}: Linux has no such option; use one of "
                + ", ".join(LINUX_OPTIONS)
            )
        self._options = options

    def takes(self, key: str) -> bool:
        return key in LINUX_OPTIONS or key in self._variables

    def order(self, load: Load, changes: Mapping[str, Any]) -> dict[str, Any]:
        options = {**self._options, **changes}
        exports = "".join(
            f"export {key}={shlex.quote(str(value))}\n"
            for key, value in sorted(changes.items())
            if key in self._variables
        )
        words = [
            word
            for key in LINUX_OPTIONS
            for word in _words(key, options.get(key))
        ]
        words += ["--", exports + self._script]
        return {
            "name": "linux",
            **self._binary(),
            "words": words,
            "files": list(map(str, _checked_inputs(words))),
        }


def _words(key: str, value: Any) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None:
        return []
    if key in LINUX_SWITCHES:
        if (text := str(value).lower()) not in ("true", "false"):
            raise InputError(
                f"{key}: cannot use '{value}'; write true or false"
            )
        return [flag] * (text == "true")
    values = value if isinstance(value, list | tuple) else [value]
    return [f"{flag}={each}" for each in values]


def _checked_inputs(words: list[str]) -> list[Path]:
    """What `gemflash linux` would read, given these arguments."""
    from ...launch import linux_arguments as linux
    from ...launch.arguments import memory_size

    linux.add_linux_options(parser := _Parser())
    args = parser.parse_args(words)
    linux.check_together(args)
    memory_size(args.memory)
    files = [value for value in vars(args).values() if isinstance(value, Path)]
    return files + [linux.copy_in_of(text).host for text in args.copy_in]
