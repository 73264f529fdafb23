"""Includes and imports run one way: a floor uses only those below it."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from gemflash.support.paths import MODEL, PACKAGE

LAYERS = [
    *(
        "core",
        "nand",
        "channel",
        "media",
        "cache",
        "ftl",
        "controller",
        "firmware",
    ),
    *("drive", "front", "workload", "python"),
]
# These stand side by side on top, and only the first includes gem5.
HOSTS = ["gem5", "bindings"]
# Every other folder in ftl/ is one FTL's own.
SHARED_BY_FTLS = ["parts", "policies"]

FLOORS = [
    *("_released", "support", "settings", "results", "nand", "timeline"),
    *(
        "firmware",
        "extension",
        "workload",
        "starts",
        "drive",
        "guest",
        "launch",
        "gem5",
        "studies",
        "report",
    ),
    *("papers", "cli", "__main__"),
]


def includes():
    """Each C++ file's path below the model, with each path it includes."""
    files = [f for f in MODEL.rglob("*") if f.suffix in (".hh", ".cc", ".def")]
    assert files
    for file in files:
        for path in re.findall(r'#include "([^"]+)"', file.read_text()):
            yield file.relative_to(MODEL), path


def test_includes_point_downwards():
    for file, path in includes():
        layer = file.parts[0]
        if layer in HOSTS:
            allowed = [*LAYERS, layer]
        else:
            allowed = LAYERS[: LAYERS.index(layer) + 1]
        top, _, rest = path.partition("/")
        if top == "gemflash":
            assert rest.split("/")[0] in allowed, f"{file} includes {path}"
        else:
            assert layer == "gem5", f"{file} includes {path}"


def test_nothing_outside_an_ftls_folder_includes_from_it():
    for file, path in includes():
        ftl = re.match(r"gemflash/(ftl/(\w+))/", path)
        if ftl and ftl[2] not in SHARED_BY_FTLS:
            assert file.is_relative_to(ftl[1]), f"{file} includes {path}"


def test_no_two_types_share_a_name():
    """The linker would give both the inline functions of one, silently."""
    homes = defaultdict(list)
    for file in sorted(MODEL.rglob("*.hh")):
        text = file.read_text()
        for namespace in re.findall(r"^namespace ([\w:]+)$", text, re.M)[:1]:
            pattern = (
                r"^(?:class|struct|enum class) (?:alignas\(\w+\) )?"
                r"(\w+)\b[^;<]*?\n\{"
            )
            for name in re.findall(pattern, text, re.M):
                homes[namespace, name].append(file.name)
    assert len(homes) > 100
    assert {name: files for name, files in homes.items() if files[1:]} == {}


@cache
def modules():
    """The package's source files, by module name."""
    found = {}
    for file in sorted(PACKAGE.rglob("*.py")):
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        found[".".join(parts).removesuffix(".__init__")] = file
    assert len(found) > 100
    return found


@cache
def imports_of(module):
    """All that it imports, be it at the top, in a function or for typing."""
    file = modules()[module]
    is_package = file.name == "__init__.py"
    package = module if is_package else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            source = resolve_name(source, package)
            for alias in node.names:
                member = f"{source}.{alias.name}"
                found.add(member if member in modules() else source)
    return found


def ours_in(module):
    """Our modules that it imports, and the packages that those bring in."""
    found = set()
    for name in imports_of(module):
        if name.partition(".")[0] == "gemflash":
            assert name in modules(), f"{module} imports the old path {name}"
            found.add(name)
            # A package that holds the importer is already loading.
            while not f"{module}.".startswith(f"{name}."):
                found.add(name)
                name = name.rpartition(".")[0]
    return found


def floor_of(module):
    """The package's front door is above every floor."""
    parts = module.split(".")
    return FLOORS.index(parts[1]) if parts[1:] else len(FLOORS)


def test_imports_point_downwards():
    for module in modules():
        for name in ours_in(module):
            assert floor_of(name) <= floor_of(module), f"{module} uses {name}"


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter({name: ours_in(name) for name in modules()}).prepare()
