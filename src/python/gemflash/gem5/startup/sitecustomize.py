"""Runs as gem5's interpreter starts, since the launcher puts it on the path.

It loads the plug-in before gem5 reads its options, so that --debug-flags,
--debug-help and --list-sim-objects know our names.
"""

import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path

HERE = Path(__file__).parent


def _load(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def _load_plugin(folder: Path) -> None:
    objects = importlib.import_module("m5.objects")
    _load("gemflash_plugin", folder / "gemflash_plugin.so")
    objects.__path__.append(str(folder))
    modules = [
        importlib.import_module(f"m5.objects.{file.stem}")
        for file in sorted(folder.glob("*.py"))
    ]
    for module in modules:
        for name in module.__all__:
            setattr(objects, name, getattr(module, name))


def _prepare_gem5() -> None:
    # By file: the package's neighbours may be built for another Python.
    _load("gemflash", HERE.parents[1] / "__init__.py")
    binary, _, folder = os.environ.get("GEMFLASH_PLUGIN", "").partition("\n")
    # A script may start another gem5, which the plug-in would not fit.
    if folder and Path("/proc/self/exe").resolve() == Path(binary):
        importer = importlib.import_module("importer")
        install = importer.install

        def install_and_load() -> None:
            install()
            _load_plugin(Path(folder))

        vars(importer)["install"] = install_and_load


if "_m5" in sys.builtin_module_names:
    _prepare_gem5()

# Give way to the sitecustomize that this one hides.
sys.path[:] = [entry for entry in sys.path if Path(entry) != HERE]
if _hidden := importlib.machinery.PathFinder.find_spec(__name__):
    _load(__name__, Path(str(_hidden.origin)))
