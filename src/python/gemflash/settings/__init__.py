"""A drive's settings: their declarations, and the files that set them."""
