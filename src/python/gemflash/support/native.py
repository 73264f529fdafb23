"""The compiled model. Nothing that runs inside gem5 imports this."""

import importlib
from typing import Any

core: Any = importlib.import_module("gemflash._core")
