"""Gives our sources to gem5's build: scons EXTRAS=/path/to/gemflash ..."""

# gem5 provides these names.
# ruff: noqa: F821, E402

import sys
from pathlib import Path

Import("*")

root = Path(Dir(".").srcnode().abspath)
sys.path.append(str(root / "src/python"))
from gemflash.launch import features, sources

gem5 = Path(Dir("#").abspath)
isas = {
    isa: bool(env["CONF"].get(f"USE_{isa.upper()}_ISA"))
    for isa in ("x86", "arm", "riscv")
}


def relative(path):
    return str(path.relative_to(root.resolve()))


def write_text(target, source, env):
    Path(target[0].abspath).write_text(source[0].read())


def generated_module(name, text):
    env.Command(name, Value(text), Action(write_text, None))
    SimObject(name, sim_objects=[])


earlier = len(Source.all)
generated_module(sources.DECLARED_MODULE, sources.declared_module(gem5))
generated_module("FlashImportPath.py", sources.import_path_module())
for module, names in sources.sim_object_modules().items():
    SimObject(relative(module), sim_objects=names)
for source in sources.model_sources() + sources.adapter_sources():
    Source(relative(source))
# For our files and the bindings made from them, not for all of gem5.
for source in Source.all[earlier:]:
    source.append = {
        "CPPPATH": [str(root / "src")],
        "CCFLAGS": ["-ffp-contract=off"],
        "CPPDEFINES": list(features.defines(gem5, isas).items()),
    }

for flag, meaning in sources.DEBUG_FLAGS.items():
    DebugFlag(flag, meaning)
CompoundFlag(sources.ALL_DEBUG_FLAGS, list(sources.DEBUG_FLAGS))
