"""A folder includes only those below it, and only one includes gem5."""

import re

from gemflash.paths import MODEL

LAYERS = ["core", "nand", "channel", "ftl", "controller", "host", "workload"]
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
