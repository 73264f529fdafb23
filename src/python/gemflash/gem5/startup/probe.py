"""Run by gem5: describes it, as JSON, in the file that is named."""

import json
import sys
import sysconfig
from pathlib import Path

import _m5.core
import m5.objects
from m5.defines import buildEnv

# The binary is usually SOURCE/build/X86/gem5.opt. If it was built elsewhere,
# gem5's importer remembers where its embedded modules came from.
_source = Path("/proc/self/exe").resolve().parent.parent.parent
if not (_source / "build_tools").is_dir():
    _modules = vars(sys.meta_path[0])["modules"]
    _source = Path(_modules["m5.main"][0]).parents[3]
_description = {
    "version": _m5.core.gem5Version,
    "python": sys.version_info[:2],
    "python_headers": sysconfig.get_path("include"),
    "source": str(_source),
    "tracing": bool(_m5.core.TRACING_ON),
    **{
        f"has_{isa}": bool(buildEnv.get(f"USE_{isa.upper()}_ISA"))
        for isa in ("x86", "arm", "riscv")
    },
    "has_flash": hasattr(m5.objects, "NvmeSsd"),
}
Path(sys.argv[1]).write_text(json.dumps(_description))
