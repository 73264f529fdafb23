"""The modules and names of version 0.1.0. It also runs as a script.

The script imports those that worked inside gem5. It needs only the standard
library, and outside gem5 it puts stand-ins in place of gem5's modules.
"""

import importlib
import re
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from unittest.mock import MagicMock

_ENTRIES = re.findall(
    r"^([\w.]+)(\*?):((?:.|\n )*)",
    Path(__file__).with_suffix(".txt").read_text(),
    re.MULTILINE,
)
NAMES = {module: names.split() for module, _, names in _ENTRIES}
IN_GEM5 = [module for module, star, _ in _ENTRIES if star]


def missing_from(module):
    imported = importlib.import_module(module)
    return [name for name in NAMES[module] if not hasattr(imported, name)]


class Gem5StandIns:
    def find_spec(self, name, path=None, target=None):
        wanted = name.partition(".")[0] in ("m5", "gem5")
        return ModuleSpec(name, self, is_package=True) if wanted else None

    def create_module(self, spec):
        return MagicMock()

    def exec_module(self, module):
        pass


if __name__ in ("__main__", "__m5_main__"):
    if "_m5" not in sys.builtin_module_names:
        sys.meta_path.append(Gem5StandIns())
    sys.modules["gemflash._core"] = None
    # The names of the package itself load on first use, and most need _core.
    importlib.import_module("gemflash")
    for path in IN_GEM5[1:]:
        assert missing_from(path) == [], (path, missing_from(path))
    print(f"{len(IN_GEM5)} modules")
