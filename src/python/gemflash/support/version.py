"""The versions that every result records."""

__version__ = "0.1.0"
# The version of the result document. Fields are only ever added.
SCHEMA = 1
