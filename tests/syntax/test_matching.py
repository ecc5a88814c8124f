import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_trees import selkow, tagged_trees, zhang_shasha
from nltk import Tree
from rapidfuzz.distance import Levenshtein

from lepage import InputError, LimitError, Treebank

WORDS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=7)
LIMITS = st.tuples(st.none() | st.integers(0, 6), st.none() | st.integers(1, 4))
WEIGHTS = st.sampled_from([(1, 1, 1), (2, 2, 3)])


def flat_bank(sentences):
    return Treebank(
        Tree("S", [Tree(word.upper(), [word]) for word in words]) for words in sentences
    )


def full_scan(distances, within, k):
    ranked = sorted((d, n) for n, d in enumerate(distances) if within is None or d <= within)
    return ranked[: 5 if within is None and k is None else k]


def pairs(matches):
    return [(match.distance, match.index) for match in matches]


@settings(max_examples=200)
@given(
    st.lists(WORDS, max_size=12), st.lists(st.sampled_from("abcxy"), max_size=7), LIMITS, WEIGHTS
)
def test_whole_sentences_equal_a_full_scan(sentences, query, limits, weights):
    bank, (within, k) = flat_bank(sentences), limits
    expected = full_scan(
        [Levenshtein.distance(query, s, weights=weights) for s in sentences], *limits
    )
    assert pairs(bank.match(query, within, k=k, weights=weights)) == expected
    tags = " ".join(query).upper()
    assert pairs(bank.match(tags, within, k=k, weights=weights, on="tags")) == expected


@settings(max_examples=200)
@given(st.lists(WORDS, max_size=8), st.lists(st.sampled_from("abcx"), max_size=5), LIMITS, WEIGHTS)
def test_parts_of_sentences_equal_a_full_scan(sentences, query, limits, weights):
    def distance(words):
        return Levenshtein.distance(query, words, weights=weights)

    best = [
        min(distance(s[i:j]) for j in range(len(s) + 1) for i in range(j + 1)) for s in sentences
    ]
    found = flat_bank(sentences).match(query, limits[0], k=limits[1], part=True, weights=weights)
    assert pairs(found) == full_scan(best, *limits)
    assert all(distance(sentences[m.index][slice(*m.span)]) == m.distance for m in found)


@pytest.mark.parametrize("length", [63, 64, 65, 400])
def test_long_sentences_that_fill_the_signature(length):
    words = [f"w{n * n % 311}" for n in range(length)]
    sentences = [words[::-1], words[2:], words, [*words[:9], "new", *words[10:]], words[:5]]
    distances = [Levenshtein.distance(words, sentence) for sentence in sentences]
    for within, k in ((2, None), (None, 4)):
        assert pairs(flat_bank(sentences).match(words, within, k=k)) == full_scan(
            distances, within, k
        )


def test_more_sentences_of_one_length_than_there_are_lanes():
    sentences = [list(f"{n:b}") for n in range(200)]
    distances = [Levenshtein.distance("1011001", "".join(words)) for words in sentences]
    assert pairs(flat_bank(sentences).match(list("1011001"), 3)) == full_scan(distances, 3, None)


def word_free(tree):
    return Tree(tree.label(), [word_free(child) for child in tree if isinstance(child, Tree)])


@pytest.mark.parametrize(("metric", "naive"), [("selkow", selkow), ("zhang-shasha", zhang_shasha)])
@settings(max_examples=60)
@given(st.lists(tagged_trees(), max_size=6), tagged_trees(), LIMITS, st.booleans(), st.booleans())
def test_trees_equal_a_full_scan(metric, naive, trees, query, limits, part, tags):
    bank = Treebank(Tree("ROOT", [tree]) for tree in trees)
    view = word_free if tags else lambda tree: tree

    def distance(tree):
        return naive([view(query)], [view(tree)])

    best = [min(map(distance, tree.subtrees() if part else [tree])) for tree in trees]
    on = "tags" if tags else "words"
    found = bank.match(query, limits[0], k=limits[1], part=part, on=on, metric=metric)
    assert pairs(found) == full_scan(best, *limits)
    assert not part or all(distance(bank[m.index][m.position]) == m.distance for m in found)


def test_real_sentences_equal_a_full_scan(data):
    bank = Treebank.load(data / "treebanks" / "questionbank.train.mrg")
    test = Treebank.load(data / "treebanks" / "questionbank.test.mrg")
    for on, side, queries in (
        ("words", bank.sentences, test.sentences),
        ("tags", bank.tags, test.tags),
    ):
        for query in queries[:25]:
            distances = [Levenshtein.distance(query, words) for words in side]
            for within, k in ((3, None), (None, 7)):
                assert pairs(bank.match(query, within, k=k, on=on)) == full_scan(
                    distances, within, k
                )


def test_a_table_of_costs():
    bank, table = flat_bank([["a", "cat"], ["a", "dog"]]), {("dog", "hound"): 0.25}
    assert pairs(bank.match("a hound", 1, weights=table)) == [(0.25, 1), (1, 0)]
    assert pairs(bank.match("(S (A a) (DOG hound))", 0.5, weights=table)) == [(0.25, 1)]
    assert pairs(bank.match("a hound", 1)) == [(1, 0), (1, 1)]


def test_queries_are_read_like_the_bank():
    bank = Treebank(["(TOP (NP (-LRB- -LRB-) (N Bälge)))"])
    for query in ("( Ba\u0308lge", ["-LRB-", "Bälge"], "( (NP-SBJ (-LRB- -LRB-) (N Bälge)) )"):
        assert pairs(bank.match(query, 0)) == [(0, 0)]
    assert pairs(bank.match("(NP (-LRB-) (N))", 0)) == [(0, 0)]
    assert bank.match("( bälge", 0) == []
    assert pairs(bank.match("( BÄLGE", 0, ignore_case=True)) == [(0, 0)]


def test_a_sentence_in_brackets_is_not_taken_for_a_tree():
    bank = Treebank(["(S (-LRB- -LRB-) (V see) (-RRB- -RRB-))", "(NP Ada Byron)"])
    assert pairs(bank.match("( see )", 0)) == [(0, 0)]
    assert pairs(bank.match("(NP Ada Byron)", 0)) == [(0, 1)]


def test_pairs_match_on_their_sentences_and_added_trees_count():
    bank = Treebank([("it rains", "(rain (now))")])
    assert pairs(bank.match("it snows", 1)) == [(1, 0)]
    bank.add("(snow (now))", "it snows")
    assert pairs(bank.match("it snows", 1)) == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("query", "options", "error"),
    [
        ("a", {"max_distance": -1}, InputError),
        ("a", {"max_distance": float("nan")}, InputError),
        ("a", {"k": 0}, InputError),
        ("a", {"on": "lemmas"}, InputError),
        ("a", {"metric": "selkow"}, InputError),
        (None, {}, InputError),
        (["a"] * 5001, {}, LimitError),
    ],
)
def test_bad_queries(query, options, error):
    with pytest.raises(error):
        flat_bank([["a"]]).match(query, **options)
