"""Fits a whole drive to a folder of measurements under sustained writes."""
