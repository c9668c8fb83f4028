"""Sequences on disk: the saved formats, and tables as people make them."""
