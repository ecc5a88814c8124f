from fractions import Fraction
from itertools import combinations

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import lepage
from lepage import InputError, LimitError, Weights, align, cdist, distance
from lepage.metric.terms import are_trees

words = st.text("abcä𝄞", max_size=8)
# Lengths on both sides of each lane's and each block's width.
long_words = st.sampled_from([0, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 128, 129]).flatmap(
    lambda n: st.text("abc", min_size=n, max_size=n)
)


@st.composite
def metrics(draw):
    """A `weights` option and the same as a function. Costs within a factor of 2 are a metric."""
    cost = st.sampled_from([Fraction(n, 10) for n in (10, 11, 15, 20)])
    gap, replace = draw(cost), draw(cost)
    table = draw(st.dictionaries(st.sampled_from(list(combinations(["", "a", "b"], 2))), cost))

    def price(x, y):
        default = replace if x and y else gap
        return 0 if x == y else table.get((x, y), table.get((y, x), default))

    floats = {pair: float(value) for pair, value in table.items()}
    return Weights(float(gap), float(gap), float(replace), floats), price


def test_the_papers_distance():
    assert distance("mathematical", "physics") == 9


@given(words | long_words, words | long_words)
def test_unit_distance_equals_the_table(a, b):
    assert distance(a, b) == distance(list(a), tuple(b)) == naive.levenshtein(a, b)
    assert distance(a, b, metric="levenshtein") == naive.levenshtein(a, b)


@given(words, words, metrics())
def test_weighted_distance_equals_the_table(a, b, metric):
    weights, price = metric
    expected = float(naive.levenshtein(a, b, price))
    assert distance(a, b, weights=weights) == expected
    assert distance(list(a), tuple(b), weights=weights) == expected
    assert distance(a, b, weights=weights, metric="levenshtein") == expected


@given(words, words, words, st.none() | metrics().map(lambda metric: metric[0]))
def test_metric_axioms(a, b, c, weights):
    ab, ba, ac, bc = (distance(*p, weights=weights) for p in ((a, b), (b, a), (a, c), (b, c)))
    assert (ab == 0) == (a == b)
    assert ab == ba
    assert ac <= ab + bc + 1e-9


@given(words, words, st.sampled_from([0, 1, 2.2, 3]), st.none() | metrics().map(lambda m: m[0]))
def test_cutoff(a, b, cutoff, weights):
    full = distance(a, b, weights=weights)
    expected = full if full <= cutoff else cutoff + 1
    assert distance(a, b, weights=weights, cutoff=cutoff) == expected
    assert cdist([a], [b], weights=weights, cutoff=cutoff)[0, 0] == expected


@given(words, words, metrics())
def test_alignment_spells_both_terms_at_the_distance(a, b, metric):
    weights, price = metric
    edits = [(edit.old or "", edit.new or "") for edit in align(a, b, weights=weights)]
    assert "".join(old for old, _ in edits) == a
    assert "".join(new for _, new in edits) == b
    assert sum(price(*edit) for edit in edits) == naive.levenshtein(a, b, price)


@given(
    st.lists(words | long_words, max_size=4),
    st.lists(words | long_words, max_size=6),
    st.sampled_from([None, (1, 1, 2), (2, 2, 3), {("a", "b"): 0.5}]),
)
def test_cdist_equals_distance(rows, columns, weights):
    matrix = cdist(rows, columns, weights=weights)
    assert matrix.shape == (len(rows), len(columns))
    assert matrix.tolist() == [[distance(a, b, weights=weights) for b in columns] for a in rows]


@pytest.mark.parametrize("workers", [1, 2])
def test_cdist_over_many_blocks_jobs_and_symbols(workers):
    chance = np.random.default_rng(0)
    terms = [(chance.zipf(1.3, chance.integers(70)) % 5000).tolist() for _ in range(1500)]
    expected = process.cdist(terms[:400], terms, scorer=Levenshtein.distance)
    assert np.array_equal(cdist(terms[:400], iter(terms), workers=workers), expected)


WORDS = st.lists(st.sampled_from(["", "a", "ab", "ba", "a\0", "\0", "ä", "a\u0308", "\ud800", "("]))


@given(st.tuples(*[WORDS] * 4), st.sampled_from([list, tuple, "".join]))
def test_single_calls_on_plain_terms_equal_the_general_path(terms, kind):
    a, b, c, d = map(kind, terms)
    if are_trees((a, b)) or are_trees((a, b, c, d)):
        return
    pairs = (a, b), (c, d), (a, c), (b, d), (b, c), (a, d)
    general = [lepage.distance(*pair, metric="levenshtein") for pair in pairs]
    assert lepage.distance(a, b) == general[0]
    assert list(lepage.rectangle(a, b, c, d)) == general
    assert lepage.is_analogy(a, b, c, d) == (general[::2] == general[1::2])


@pytest.mark.parametrize(("a", "b"), [(-1, -2), ("a", 97), ("", "\0"), (0, 2**61 - 1)])
def test_symbols_with_one_hash_are_still_two(a, b):
    assert distance([a], [b]) == distance([a], [b], weights=(2, 2, 1)) == 1
    assert not lepage.is_analogy([a], [b], [a], [a])


def test_composed_and_decomposed_text_are_the_same():
    assert distance("Bälge", "Ba\u0308lge") == distance(["Bälge"], ["Ba\u0308lge"]) == 0
    assert cdist(["Bälge"], ["Ba\u0308lge", "\u0308"]).tolist() == [[0, 5]]


def test_trees_and_bracket_text():
    a, b = "(NP (DT a) (NN cat))", "(NP (NNS cats))"
    assert distance(a, b) == distance(Tree.fromstring(a), Tree.fromstring(b)) == 4
    assert cdist([a], [a, b]).tolist() == [[0, 4]]
    assert distance(a, b, metric="levenshtein") == naive.levenshtein(a, b)
    assert distance("(s)", "(es)") == 1
    assert not lepage.is_analogy(a, b, a, a)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ((1, 2, 1), "inserting costs 1 but deleting costs 2"),
        ((1, 1, 3), "by way of nothing"),
        ((0, 0, 0), "above 0"),
        ((1, 1, float("nan")), "above 0"),
        ({("a", "b"): 1, ("b", "a"): 2}, "two different costs"),
        ({("a", "a"): 1}, "must cost 0"),
        ({("a", "b"): 0.1, ("b", "c"): 0.1}, "from 'a' to 'c'"),
        ({"ab": 1}, "pairs of symbols"),
        ("heavy", "weights must be"),
    ],
)
def test_weights_must_be_a_metric(weights, message):
    with pytest.raises(InputError, match=message):
        distance("a", "b", weights=weights)


@pytest.mark.parametrize(
    "call",
    [
        lambda: distance(None, "a"),
        lambda: distance({"a"}, "a"),
        lambda: distance([["a"]], "a"),
        lambda: distance("a", "b", cutoff=-1),
        lambda: distance("a", "b", metric="hamming"),
        lambda: cdist("word", ["word"]),
        lambda: cdist(["a"], ["b"], workers=0),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()


def test_long_terms_up_to_the_limit():
    assert distance("ab" * 10_000, "ba" * 10_000) == 2
    with pytest.raises(LimitError, match="too long"):
        distance("a" * 10**6, "b" * 10**6)
