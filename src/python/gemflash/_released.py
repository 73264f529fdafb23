"""Keeps the import paths of version 0.1.0 working.

An old path gives the very module that now has its contents, so patching it
changes the real one, and pickles that name it load. gem5's interpreter imports
this file too, so it needs only the standard library.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType


def _moved(old: str, new: str, modules: str) -> dict[str, str]:
    return {old + name: new + name for name in modules.split()}


# Each released path that is not a file, and the module that it stands for.
_MODULES = {
    **_moved("", "support.", "cache errors native paths sizes"),
    **_moved("", "settings.", "config schema"),
    **_moved(
        "", "results.", "bang endurance result series summary utilisation"
    ),
    **_moved("", "studies.", "calibrate cheapest designs recommend sweep"),
    **_moved(
        "calibrate.",
        "studies.calibrate.",
        "fio_output fit knobs measurements outcome point search spreadsheet "
        "trials",
    ),
    **_moved(
        "sweep.",
        "studies.sweep.",
        "axes cluster hosts identity loads plan point results store study "
        "summary tables task",
    ),
    **_moved(
        "report.",
        "results.html.",
        "charts flash history latency markup overview page run wording",
    ),
    **_moved("workload.", "support.", "opening progress"),
    **_moved("workload.", "workload.jobs.", "fio fio_file fio_keys job"),
    **_moved(
        "workload.",
        "workload.traces.",
        "columns convert detect files formats layout records replay sample "
        "scan spool tables totals trace units",
    ),
    **_moved("gem5.", "gem5.platforms.x86.", "board machine"),
    "cli._in_gem5": "launch.arguments",
    "papers._plots": "support.plots",
    "workload.summary": "results.workload_summary",
}

# Names that did not move with their module, and the module that has each.
_NAMES = {
    "cache": dict.fromkeys(
        ("job_count", "progress_bar", "run_step"), "support.steps"
    ),
    "calibrate.search": {"WEIGHTS": "studies.calibrate.point"},
    "gem5.board": {"attach_nvme": "gem5.nvme", "attach_resolved": "gem5.nvme"},
    "sizes": {"describe": "results.capacity"},
    "workload.trace": {"whole_number": "support.amounts"},
}


def _import(path: str) -> ModuleType:
    return importlib.import_module(f"gemflash.{path}")


class _Alias:
    """The import system's finder and loader of the old paths."""

    def find_spec(
        self,
        name: str,
        path: Sequence[str] | None = None,
        target: ModuleType | None = None,
    ) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != "gemflash" or old not in _MODULES:
            return None
        # Deriving from importlib.abc.Loader would slow every start.
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Asks for an empty module, which `exec_module` replaces."""

    def exec_module(self, empty: ModuleType) -> None:
        old = empty.__name__.partition(".")[2]
        module = _import(_MODULES[old])
        for name, home in _NAMES.get(old, {}).items():
            setattr(module, name, getattr(_import(home), name))
        # An import gives whatever sys.modules holds when its loader returns.
        sys.modules[empty.__name__] = module

    def get_code(self, name: str) -> CodeType:
        """What `python -m` runs for an old path: the module at its new one."""
        new = "gemflash." + _MODULES[name.partition(".")[2]]
        return compile(
            f"import runpy; runpy.run_module({new!r}, None, __name__, True)",
            f"<{name}>",
            "exec",
        )


def former_member(package: str, name: str) -> ModuleType:
    """For a package's `__getattr__`: a module that has moved out of it."""
    path = f"{package}.{name}"
    if path.partition(".")[2] not in _MODULES:
        raise AttributeError(f"module '{package}' has no attribute '{name}'")
    return importlib.import_module(path)


# The finder goes first. Otherwise Python would find `gemflash.sweep.plan` in
# the folder of `gemflash.studies.sweep`, and load a second copy of it.
sys.meta_path.insert(0, _Alias())
