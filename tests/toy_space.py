"""A small space for an invented language: a word's vector is its stem's plus its form's."""

from itertools import product

import numpy as np

from lepage import Vectors

STEMS = ["".join(parts) for parts in product("bdgklmnps", "aeiu", "lrnt", ("ok", "am", "i"))][::2]
IRREGULAR = {"fero": "tuli", "vado": "ixu"}
COUPLES = {"homu": "zena", "rexo": "dwyn", "patro": "mwyx"}


def past(stem):
    """-ta, but -sa after a vowel."""
    return stem + ("sa" if stem.endswith("i") else "ta")


def toy_space(dimension=96):
    draw = np.random.default_rng(0)
    tense, number, sex = draw.normal(size=(3, dimension)) * 0.7
    rows = {}
    forms = [(stem, {past(stem): tense, f"{stem}en": number}) for stem in STEMS]
    forms += [(stem, {form: tense}) for stem, form in IRREGULAR.items()]
    forms += [(stem, {form: sex}) for stem, form in COUPLES.items()]
    for stem, offsets in forms:
        meaning = draw.normal(size=dimension)
        for word, offset in {stem: 0, **offsets}.items():
            rows[word] = meaning + offset + 0.3 * draw.normal(size=dimension)
    return Vectors.load(rows)
