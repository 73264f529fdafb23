"""A user's own policies and FTLs. It needs only the standard library.

An extension's Python file imports what is named here.
"""

from .python_policy import Candidate, Counter, Setting, VictimPolicy

__all__ = ["Candidate", "Counter", "Setting", "VictimPolicy"]
