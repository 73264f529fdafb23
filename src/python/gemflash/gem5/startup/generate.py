"""Run by gem5py_m5: writes the plug-in's parameter structs and bindings.

The arguments are gem5's build_tools folder, the folder that holds our
SimObject modules and takes the output, and the debug flags as JSON.
"""

import importlib
import json
import runpy
import sys
from pathlib import Path

# gem5 does not export EmbeddedPyBind, so the generated code gets a stand-in
# and the module's entry point does the registering.
PREAMBLE = """\
#include "sim/init.hh"
struct Unregistered { template <class... Any> Unregistered(Any...) {} };
#define EmbeddedPyBind Unregistered
"""
INCLUDE = """\
#define module_init bind{0}
#define embed_obj embed{0}
#include "param_{0}.cc"
#undef module_init
#undef embed_obj
"""
ENTRY = """\
PYBIND11_MODULE(gemflash_plugin, plugin)
{{
    auto m5 = pybind11::module_::import("_m5");
{0}}}
"""


def run(tool: str, *arguments: str) -> None:
    """In some releases, gem5's tools work only as scripts."""
    sys.argv[1:] = arguments
    runpy.run_module(tool, run_name="__main__")


def generate(build_tools: str, folder: Path, flags: list[list[str]]) -> None:
    # gem5's tree may be shared, so leave no bytecode there.
    sys.dont_write_bytecode = True
    sys.path.append(build_tools)
    (folder / "params").mkdir()
    (folder / "debug").mkdir()
    for name, meaning, parts in flags:
        header = f"{folder}/debug/{name}.hh"
        run("debugflaghh", header, name, meaning, "False", parts)
    importer = importlib.import_module("importer")
    importer.install()
    # Each tool would do that again.
    vars(importer)["install"] = lambda: None
    classes = importlib.import_module("m5.SimObject").allClasses
    objects = importlib.import_module("m5.objects")
    known = set(classes)
    objects.__path__.append(str(folder))
    for module in sorted(folder.glob("*.py")):
        importlib.import_module(f"m5.objects.{module.stem}")
    # In order of definition, so a base is bound before its heirs.
    names = [name for name in classes if name not in known]
    for name in names:
        home = classes[name].__module__
        run("sim_object_param_struct_hh", home, f"{folder}/params/{name}.hh")
        bindings = f"{folder}/param_{name}.cc"
        run("sim_object_param_struct_cc", home, bindings, "True")
    (folder / "entry.cc").write_text(
        PREAMBLE
        + "".join(map(INCLUDE.format, names))
        + "".join(f'#include "debug/{flag[0]}.hh"\n' for flag in flags)
        + ENTRY.format("".join(f"    gem5::bind{n}(m5);\n" for n in names))
    )


generate(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3]))
