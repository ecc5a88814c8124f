"""Probes of a vector space: how far to trust it before comparing with it."""

from lepage.vectors.probes.association import Association, RelativeNorms, relative_norms, weat
from lepage.vectors.probes.change import Shift, align, displacement
from lepage.vectors.probes.corpora import Corpus
from lepage.vectors.probes.debiasing import (
    Direction,
    Remains,
    debias,
    direction,
    remaining_bias,
)
from lepage.vectors.probes.judgements import Similarity, Synonyms, similarity, synonyms
from lepage.vectors.probes.laws import Laws, laws_of_change
from lepage.vectors.probes.layouts import (
    Dendrogram,
    Offsets,
    WordMap,
    dendrogram,
    offsets,
    word_map,
)
from lepage.vectors.probes.lists import read_pairs, read_questions, read_weat, read_words
from lepage.vectors.probes.ratings import read_ratings, read_shares
from lepage.vectors.probes.training import train

__all__ = [
    "Association",
    "Corpus",
    "Dendrogram",
    "Direction",
    "Laws",
    "Offsets",
    "RelativeNorms",
    "Remains",
    "Shift",
    "Similarity",
    "Synonyms",
    "WordMap",
    "align",
    "debias",
    "dendrogram",
    "direction",
    "displacement",
    "laws_of_change",
    "offsets",
    "read_pairs",
    "read_questions",
    "read_ratings",
    "read_shares",
    "read_weat",
    "read_words",
    "relative_norms",
    "remaining_bias",
    "similarity",
    "synonyms",
    "train",
    "weat",
    "word_map",
]
