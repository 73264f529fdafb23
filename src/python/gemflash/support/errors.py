"""The two ways in which gemflash gives up."""

# The exit status after Ctrl-C: 128 plus SIGINT, as in a shell.
INTERRUPTED = 130


class InputError(ValueError):
    """Bad input, found before the run. The command exits 2."""


class RunError(RuntimeError):
    """A run, or a build that it needs, failed. The command exits 1."""
