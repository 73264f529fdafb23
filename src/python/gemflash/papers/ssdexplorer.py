"""Zuolo et al.: SSDExplorer, a virtual platform for SSD design (2015)."""

from pathlib import Path

from . import _ssdexplorer_designs, _ssdexplorer_ftl, _ssdexplorer_wear
from ._claims import Claim


def reproduce(plots: Path | None) -> list[Claim]:
    parts = (_ssdexplorer_ftl, _ssdexplorer_designs, _ssdexplorer_wear)
    return [claim for part in parts for claim in part.reproduce(plots)]
