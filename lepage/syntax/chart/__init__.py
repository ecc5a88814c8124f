"""The chart parser: it builds a tree out of pieces of the bank's trees (see docs/parsing.md)."""
