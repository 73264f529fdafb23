"""The suite that `gemflash check` runs on a firmware or an extension."""

from .cases import CASES, command_for, run_case
from .trials import Trial, extension_trials

__all__ = ["CASES", "Trial", "command_for", "extension_trials", "run_case"]
