"""Analogy over a whole lexicon: inflection, clusters and grids."""
