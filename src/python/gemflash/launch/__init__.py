"""Finds the user's gem5, compiles the plug-in for it, and starts it."""
