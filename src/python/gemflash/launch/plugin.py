"""Compiles our SimObjects against a gem5 that is already built."""

import json
import os
import shutil
from pathlib import Path

from ..guest.isa import ISAS
from ..support import compiling
from ..support.cache import cached, fingerprint
from ..support.errors import InputError
from ..support.paths import INCLUDE, MODEL
from . import features, sources
from .binary import REMEDY, STARTUP, Gem5
from .objects import Group, Unit, build, compiler, run_tool

GENERATOR = STARTUP / "generate.py"
MODEL_FLAGS = [*compiling.MODEL_FLAGS, "-O2"]


def _check_tools(gem5: Gem5) -> None:
    for need in (
        gem5.binary.with_name("gem5py_m5"),
        gem5.binary.with_name("params"),
        Path(gem5.source, "build_tools"),
    ):
        if not need.exists():
            raise InputError(f"the plug-in needs {need}; {REMEDY}")
    if not shutil.which(compiler()[0]):
        raise InputError(
            f"the plug-in needs the compiler {compiler()[0]}; install it, or "
            "set CXX to the one that built gem5"
        )
    if not Path(gem5.python_headers, "Python.h").exists():
        raise InputError(
            f"the plug-in needs {gem5.python_headers}/Python.h; "
            "run: apt-get install python3-dev"
        )


def _recipe(gem5: Gem5) -> str:
    """Stands for everything that shapes the generated code."""
    return fingerprint(
        [
            *(gem5.identity, Path(__file__), Path(sources.__file__)),
            *(GENERATOR, sources.declared_module(Path(gem5.source))),
            *sources.sim_object_modules(),
        ]
    )


def _generate(gem5: Gem5, folder: Path) -> None:
    python = gem5.binary.with_name("gem5py_m5")
    tools = Path(gem5.source, "build_tools")
    for module in sources.sim_object_modules():
        shutil.copy(module, folder)
    (folder / sources.DECLARED_MODULE).write_text(
        sources.declared_module(Path(gem5.source))
    )
    flags = [(*flag, "") for flag in sources.DEBUG_FLAGS.items()]
    flags.append((sources.ALL_DEBUG_FLAGS, "", ":".join(sources.DEBUG_FLAGS)))
    run_tool(
        [python, GENERATOR, tools, folder, json.dumps(flags)],
        "generating the parameters",
    )


def generated_code(gem5: Gem5) -> Path:
    _check_tools(gem5)
    return cached(
        "params", _recipe(gem5), lambda _, output: _generate(gem5, output)
    )


def adapter_flags(gem5: Gem5) -> list[str]:
    """What a file that includes gem5's headers is compiled with."""
    theirs = [
        *(Path(gem5.source, part) for part in ("src", "include", "ext")),
        Path(gem5.source, "ext/pybind11/include"),
        gem5.binary.parent,
        gem5.python_headers,
    ]
    source = Path(gem5.source)
    isas = {name: getattr(gem5, f"has_{name}") for name in ISAS}
    return [
        features.dialect(source),
        *(f"-I{INCLUDE}", f"-isystem{generated_code(gem5)}"),
        *(f"-isystem{folder}" for folder in theirs),
        f"-DTRACING_ON={int(gem5.tracing)}",
        *(f"-D{k}={v}" for k, v in features.defines(source, isas).items()),
        *([] if gem5.tracing else ["-DNDEBUG"]),
    ]


def _build(gem5: Gem5, scratch: Path, output: Path) -> None:
    generated, flags = generated_code(gem5), adapter_flags(gem5)
    model_flags = [*MODEL_FLAGS, *compiling.EXPORTING]
    build(
        "Compiling the gem5 plug-in (once)",
        scratch,
        # The parameters' bindings are slow to optimise and never in the loop.
        units=[Unit(generated / "entry.cc", [*flags, "-O0"], generated.name)],
        groups=[
            Group(
                "model",
                sources.model_sources(),
                model_flags,
                precompile_libraries=True,
            ),
            Group("adapters", sources.adapter_sources(), [*flags, "-O1"]),
        ],
        library=output / "gemflash_plugin.so",
    )
    for module in generated.glob("*.py"):
        shutil.copy(module, output)


def build_plugin(gem5: Gem5) -> Path:
    files = sorted(
        path
        for pattern in ("*.cc", "*.hh", "*.def", "gemflash.h")
        for path in MODEL.rglob(pattern)
    )
    key = fingerprint(
        [
            _recipe(gem5),
            Path(features.__file__),
            *compiler(),
            *files,
            *MODEL_FLAGS,
            *compiling.EXPORTING,
        ]
    )
    with gem5.naming_what_it_lacks():
        return cached("plugin", key, lambda *folders: _build(gem5, *folders))


def environment(gem5: Gem5) -> dict[str, str]:
    """The environment in which `gem5` has our SimObjects and our package."""
    path = [str(STARTUP), *filter(None, [os.environ.get("PYTHONPATH")])]
    plugin = "" if gem5.has_flash else build_plugin(gem5)
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(path),
        "GEMFLASH_PLUGIN": f"{gem5.binary}\n{plugin}",
    }
