"""What the ranker sees. No feature names a language or depends on a vector's length."""

from __future__ import annotations

from typing import Any

import numpy as np

from lepage.compiled import lean
from lepage.metric.strings import Masks, Row, unit_distance
from lepage.vectors.arrays import UNKNOWN, Floats, Rows
from lepage.vectors.hybrid.candidates import Candidates
from lepage.vectors.hybrid.relatives import Relatives, relatives_of
from lepage.vectors.hybrid.spelling import GRAMS, Spellings, changes_of, rarest_grams, shared, spell
from lepage.vectors.search import EPSILON
from lepage.vectors.space import Vectors

_AT_ONCE = 512


@lean
def _compare(words: Spellings, xs: Rows, ys: Rows, masks: Masks, row: Row, out: Floats) -> None:
    """For each pair of words: their distance, common start, common end and greater length."""
    symbols, starts = words
    for at in range(len(xs)):
        i, j = xs[at], ys[at]
        x, y = symbols[starts[i] : starts[i + 1]], symbols[starts[j] : starts[j + 1]]
        out[0, at] = unit_distance(x, y, masks, row)
        out[1, at], out[2, at] = shared(x, y, False), shared(x, y, True)
        out[3, at] = max(len(x), len(y), 1)


class _Pairing:
    """How the words of many pairs compare, whatever their case."""

    def __init__(self, words: Spellings, xs: Rows, ys: Rows) -> None:
        masks = np.zeros(words.symbols.max(initial=0) + 1, np.uint64)
        out = np.empty((4, len(xs)), np.float32)
        _compare(words, xs, ys, masks, np.empty(np.diff(words.starts).max(), np.int64), out)
        self.distance, self.start, self.end, longer = out
        self.likeness = 1 - self.distance / longer
        self.stem = np.maximum(self.start, self.end) / longer
        self.same = self.distance == 0


def _form(found: Candidates, relatives: Relatives) -> dict[str, Any]:
    texts = [*found.words, *(word for triple in found.triples for word in triple)]
    words = spell([text.lower() for text in texts])
    capital = np.array([text[:1].isupper() for text in texts])
    lengths = np.diff(words.starts)
    each = len(found.words) + 3 * np.arange(len(found.triples))
    own, d = found.questions, found.spelling
    a, b, c = (each[own] + term for term in range(3))
    ab, ac = _Pairing(words, each, each + 1), _Pairing(words, each, each + 2)
    cd, bd, ad = (_Pairing(words, term, d) for term in (c, b, a))
    solved, modelled = each + 2, each + 2
    solved[own[found.places["solver"] == 0]] = d[found.places["solver"] == 0]
    modelled[own[found.places["models"] == 0]] = d[found.places["models"] == 0]
    growth = (lengths[d] - lengths[c]) - (lengths[b] - lengths[a])
    written = spell(texts)
    changes, rarest = changes_of(written, c, d), np.full((len(GRAMS), len(d)), 100, np.float32)
    rarest_grams(written, changes, relatives.grams, rarest)
    grams = {
        f"rarest new run of {size}": np.log1p(least) / 4
        for size, least in zip(GRAMS, rarest, strict=True)
    }
    return grams | {
        "change of c and d is usual": relatives.usualness(changes.rules),
        "same change": changes.rules == changes_of(written, each, each + 1).rules[own],
        "a like b": ab.likeness[own],
        "stem of a and b": ab.stem[own],
        "a is b": ab.same[own],
        "c like d": cd.likeness,
        "stem of c and d": cd.stem,
        "c and d start alike": (cd.start > 0) == (ab.start > 0)[own],
        "c and d end alike": (cd.end > 0) == (ab.end > 0)[own],
        "c is d": cd.same,
        "b is d": bd.same,
        "a is d": ad.same,
        "b like d, beyond a like c": bd.likeness - ac.likeness[own],
        "a like d, beyond a like c": ad.likeness - ac.likeness[own],
        "end of b and d": np.minimum(bd.end, 3) / 3,
        "end of a and c": np.minimum(ac.end, 3)[own] / 3,
        "start of b and d": np.clip(bd.start - ac.start[own], -3, 3) / 3,
        "first equality missed by": np.minimum(abs(cd.distance - ab.distance[own]), 4) / 4,
        "growth differs by": np.minimum(abs(growth), 4) / 4,
        "capitals disagree": (capital[a] ^ capital[b]) != (capital[c] ^ capital[d]),
        "near the solver's answer": 1 / (1 + _Pairing(words, solved[own], d).distance),
        "near the models' answer": 1 / (1 + _Pairing(words, modelled[own], d).distance),
        "solver and models agree": (solved == modelled)[own],
    }


def _cosines(vectors: Vectors, found: Candidates) -> Floats:
    """Of each candidate with a, b, c and the mean offset; zero for an unknown word."""
    starts = np.searchsorted(found.questions, np.arange(len(found.terms)))
    slots = np.arange(len(found.questions)) - starts[found.questions]
    grid = np.full((len(found.terms), slots.max() + 1), UNKNOWN)
    grid[found.questions, slots] = found.rows
    products = np.empty((*grid.shape, 4), np.float32)
    step = _AT_ONCE // grid.shape[1]
    for start in range(0, len(grid), step):
        part = slice(start, start + step)
        means = found.relations.mean[found.relation[part], None]
        probes = np.concatenate([vectors.unit(found.terms[part]), means], axis=1)
        products[part] = vectors.matrix[grid[part]] @ probes.transpose(0, 2, 1)
    lengths = np.where(found.rows == UNKNOWN, np.inf, vectors.norms[found.rows])
    cosines: Floats = products[found.questions, slots].T / lengths
    return cosines


def _meaning(vectors: Vectors, found: Candidates) -> dict[str, Any]:
    own = found.questions
    ad, bd, cd, md = _cosines(vectors, found)
    a, b, c = vectors.unit(found.terms.T)
    ab, ac, bc = np.vecdot(a, b)[own], np.vecdot(a, c)[own], np.vecdot(b, c)[own]
    mc = np.vecdot(found.relations.mean[found.relation], c)[own]
    known = found.terms[own] != UNKNOWN
    has_d, has_ab = found.rows != UNKNOWN, known[:, 0] & known[:, 1]
    has_cd = has_d & known[:, 2]
    covered = has_cd & has_ab
    background = relatives_of(vectors).background
    room = 1 - background
    span_ab, span_cd = (np.sqrt(np.maximum(2 - 2 * cosine, 0.01)) for cosine in (ab, cd))
    nearest = np.nan_to_num(found.found["near c"].scores[own, 0], neginf=1)
    product = (bd + 1) * (cd + 1) / (2 * (ad + 1 + 2 * EPSILON))
    best_product = np.nan_to_num(found.found["3cosmul"].scores[own, 0], neginf=1)
    moved = (md - mc) / span_cd * has_cd
    parallel = (bd - ad - bc + ac) / (span_ab * span_cd) * covered
    closeness = (cd - background) / room * has_cd
    return {
        "c known": known[:, 2],
        "d known": has_d,
        "c and d known": has_cd,
        "all known": covered,
        "a near b": (ab - background) / room * has_ab,
        "a near c": (ac - background) / room * (known[:, 0] & known[:, 2]),
        "c near d": closeness,
        "c near d, against its nearest": np.clip((cd - nearest) / room, -1, 0) * has_cd,
        "c near d, against a near b": abs(cd - ab) / room * covered,
        "b near d, against a near c": (bd - ac) / room * covered,
        "d nearer b than a": (bd - ad) / span_ab * (has_d & has_ab),
        "d along the mean offset": md / np.sqrt(room),
        "c along the mean offset": mc / np.sqrt(room),
        "offset along the pair's": parallel,
        "offset along the mean": moved,
        "3CosMul, against the best": np.clip((product - best_product) / room, -1, 0.2) * covered,
    }


def features_of(vectors: Vectors, found: Candidates) -> dict[str, Any]:
    """An array for each feature, with a value for each candidate."""
    relation = found.relation[found.questions]
    features = {name: trait[relation] for name, trait in found.relations.traits.items()}
    for source, places in found.places.items():
        if source not in ("b", "c"):
            features[f"place in {source}"] = (places >= 0) / np.maximum(places + 1, 1)
    features["models' probability"] = found.shares
    features["its logarithm"] = np.log(found.shares + 1e-3) / 7
    return features | _form(found, relatives_of(vectors)) | _meaning(vectors, found)
