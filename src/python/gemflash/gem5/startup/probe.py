"""Run by gem5: describes it, as JSON, in the file that is named."""

import json
import sys
import sysconfig
from pathlib import Path

import _m5.core
import m5.objects
from m5.defines import buildEnv

# Embedded modules remember where they were compiled from.
_main = Path(m5.main.__code__.co_filename)
_description = {
    "version": _m5.core.gem5Version,
    "python": sys.version_info[:2],
    "python_headers": sysconfig.get_path("include"),
    "source": str(_main.parents[3]),
    "tracing": bool(_m5.core.TRACING_ON),
    "has_x86": bool(buildEnv.get("USE_X86_ISA")),
    "has_flash": hasattr(m5.objects, "NvmeSsd"),
}
Path(sys.argv[1]).write_text(json.dumps(_description))
