"""One channel and its dies, with no firmware above them.

This needs only the standard library, so it works inside gem5 too.
"""

from .bench import Bench
from .onfi import OnfiPort
from .values import Address, Geometry, Outcome

__all__ = ["Address", "Bench", "Geometry", "OnfiPort", "Outcome"]
