"""Analogical clusters of a word list, and the grids that they make."""
