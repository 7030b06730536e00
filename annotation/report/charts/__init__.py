"""Drawings on a matplotlib figure. They know nothing of files or of the page."""
