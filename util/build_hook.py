"""Has SCons compile the extension when a wheel is built."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _compile(root: Path) -> None:
    scons = [sys.executable, "-m", "SCons", "-s"]
    if subprocess.run(scons, cwd=root, check=False).returncode != 0:
        raise SystemExit(
            "gemflash did not compile. It needs a C++17 compiler and the "
            "headers of Boost and Python; on Debian: apt-get install g++ "
            "libboost-dev python3-dev"
        )


class CompileModel(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # util/setup.sh sets this, having run SCons itself.
        if "GEMFLASH_PREBUILT" not in os.environ:
            _compile(root)
        build_data.update(pure_python=False, infer_tag=True)
        if version != "editable":
            module = "_core" + sysconfig.get_config_var("EXT_SUFFIX")
            build_data["artifacts"].append(f"/src/python/gemflash/{module}")
            # The gem5 plug-in is compiled from these on the user's machine.
            for folder in ("src/gemflash", "configs"):
                target = f"gemflash/share/{folder}"
                build_data["force_include"][str(root / folder)] = target
