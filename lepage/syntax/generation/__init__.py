"""Sentences for trees, by whole analogy or word by word."""

from lepage.syntax.generation.generator import Generation, generate

__all__ = ["Generation", "generate"]
