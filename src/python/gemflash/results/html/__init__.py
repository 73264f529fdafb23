"""Draws results as one web page. `gemflash.report` adds sweeps and files."""
