"""Symbols as integers, string and tree distances, and approximate matching."""
