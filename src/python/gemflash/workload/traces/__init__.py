"""Recorded traces: recognising, reading, converting and replaying them."""
