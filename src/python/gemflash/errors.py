"""The two ways in which gemflash gives up."""


class InputError(ValueError):
    """Bad input, found before the run. The command exits 2."""


class RunError(RuntimeError):
    """A run, or a build that it needs, failed. The command exits 1."""
