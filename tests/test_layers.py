"""A folder includes only those below it, and only one includes gem5."""

import re
from collections import defaultdict

from gemflash.paths import MODEL

LAYERS = [
    *("core", "nand", "channel", "media", "ftl", "controller", "drive"),
    *("front", "workload"),
]
HOSTS = ["gem5", "bindings"]


def test_includes_point_downwards():
    files = [f for f in MODEL.rglob("*") if f.suffix in (".hh", ".cc", ".def")]
    assert files
    for file in files:
        layer = file.relative_to(MODEL).parts[0]
        if layer in HOSTS:
            allowed = [*LAYERS, layer]
        else:
            allowed = LAYERS[: LAYERS.index(layer) + 1]
        for path in re.findall(r'#include "([^"]+)"', file.read_text()):
            top, _, rest = path.partition("/")
            if top == "gemflash":
                assert rest.split("/")[0] in allowed, f"{file} includes {path}"
            else:
                assert layer == "gem5", f"{file} includes {path}"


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
