"""Inflection from a lexicon: many analogies, weighed by what the whole lexicon shows."""
