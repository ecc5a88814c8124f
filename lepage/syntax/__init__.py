"""Treebanks: reading, analysis, generation, scoring and audit."""
