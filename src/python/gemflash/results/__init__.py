"""A run's result document, and its forms as text and as a web page."""
