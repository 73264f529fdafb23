"""Synthetic jobs, and the fio job files that describe them."""
