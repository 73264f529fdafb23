"""Fits a drive's settings to measurements of a real one."""

from .fit import calibrate
from .measurements import read_measurements
from .outcome import Calibration
from .point import Point

__all__ = ["Calibration", "Point", "calibrate", "read_measurements"]
