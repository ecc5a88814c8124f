import numpy as np
import pytest
from apted import APTED, Config
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_trees import any_trees, chain, nested, selkow, tagged_trees, unit_cost, zhang_shasha
from nltk import ParentedTree, Tree
from rapidfuzz.distance import Levenshtein

from lepage import InputError, LimitError, Treebank, Weights
from lepage.metric import trees as module
from lepage.metric.brackets import write_tree
from lepage.metric.forests import MAX_DEPTH, MAX_NODES
from lepage.metric.trees import METRICS, tree_cdist, tree_distance, tree_script

TABLE = {("a", "b"): 0.5, ("a", ""): 1.5, ("c", ""): 2.5}


def table_cost(first, second):
    return 0 if first == second else TABLE.get((first, second), TABLE.get((second, first), 2))


PRICES = st.sampled_from(
    [
        (None, unit_cost),
        ((2, 2, 3), lambda x, y: 0 if x == y else 3 if x and y else 2),
        (Weights(2, 2, 2, TABLE), table_cost),
    ]
)
FORESTS = st.lists(any_trees() | tagged_trees() | st.sampled_from("abc"), max_size=3)
NAIVE = {"selkow": selkow, "zhang-shasha": zhang_shasha}


class Nested(Config):
    def rename(self, first, second):
        return int(first[0] != second[0])

    def children(self, node):
        return node[1]


def apted(a, b):
    return APTED(nested(a), nested(b), Nested()).compute_edit_distance()


@pytest.mark.parametrize("metric", METRICS)
@settings(max_examples=300)
@given(FORESTS, FORESTS, PRICES, st.integers(0, 12))
def test_distances_equal_their_definitions(metric, a, b, prices, cutoff):
    weights, cost = prices
    expected = NAIVE[metric](a, b, cost)
    assert tree_distance(a, b, weights=weights, metric=metric) == expected
    for limit in (cutoff, expected, max(expected - 0.5, 0)):
        capped = tree_distance(a, b, weights=weights, metric=metric, cutoff=limit)
        assert capped == (expected if expected <= limit else limit + 1)


@given(any_trees(max_leaves=15), any_trees(max_leaves=15) | tagged_trees())
def test_zhang_shasha_equals_apted(a, b):
    assert tree_distance(a, b, metric="zhang-shasha") == apted(a, b)


def test_distances_on_real_trees(data):
    trees = Treebank.load(data / "treebanks" / "penn.test.mrg").bare_trees[:20]
    for a, b in zip(trees[::2], trees[1::2], strict=True):
        assert tree_distance(a, b) == selkow([a], [b])
        assert tree_distance(a, b, metric="zhang-shasha") == apted(a, b)


@pytest.mark.parametrize("metric", METRICS)
@given(
    st.text("abc", max_size=12),
    st.text("abc", max_size=12),
    st.sampled_from([(1, 1, 1), (2, 2, 3)]),
)
def test_a_string_is_a_forest_of_single_nodes(metric, a, b, weights):
    forests = ([Tree(symbol, []) for symbol in term] for term in (a, b))
    expected = Levenshtein.distance(a, b, weights=weights)
    assert tree_distance(*forests, weights=weights, metric=metric) == expected


@given(any_trees(), any_trees(), any_trees())
def test_metric_axioms_and_the_order_of_the_two_metrics(a, b, c):
    restricted, general = (tree_cdist([a, b, c], [a, b, c], metric=metric) for metric in METRICS)
    for d in (restricted, general):
        assert (d == d.T).all()
        assert (d[0, 1] == 0) == (nested(a) == nested(b))
        assert d[0, 2] <= d[0, 1] + d[1, 2]
    assert (general <= restricted).all()


@pytest.mark.parametrize("metric", METRICS)
@settings(max_examples=80)
@given(st.lists(FORESTS, max_size=4), st.lists(any_trees(), max_size=4), PRICES, st.integers(1, 3))
def test_cdist_equals_the_distances(metric, rows, columns, prices, workers):
    options = {"weights": prices[0], "metric": metric}
    for others in (columns, rows, list(map(write_tree, columns))):
        matrix = tree_cdist(rows, others, workers=workers, **options)
        assert matrix.shape == (len(rows), len(others))
        assert matrix.tolist() == [[tree_distance(a, b, **options) for b in others] for a in rows]


def applied(forest, edits):
    """The forest after the edits: relabel and delete in the source, then insert in the target."""

    def thaw(node):
        return [node[0], [thaw(child) for child in node[1]]]

    def freeze(node):
        return node[0], tuple(map(freeze, node[1]))

    root = ["", [thaw(nested(tree)) for tree in forest]]

    def siblings(position):
        node = root
        for step in position[:-1]:
            node = node[1][step]
        return node[1]

    for edit in reversed(edits):
        if edit.operation == "replace":
            assert siblings(edit.source)[edit.source[-1]][0] == edit.old
            siblings(edit.source)[edit.source[-1]][0] = edit.new
        elif edit.operation == "delete":
            assert freeze(siblings(edit.source).pop(edit.source[-1])) == nested(edit.old)
    for edit in edits:
        if edit.operation == "insert":
            siblings(edit.target).insert(edit.target[-1], thaw(nested(edit.new)))
    return freeze(root)[1]


@settings(max_examples=200)
@given(FORESTS, FORESTS, PRICES)
def test_the_script_turns_one_forest_into_the_other_at_the_distance(a, b, prices):
    a, b = ["first", "second", *a], ["first", "second", *b]
    edits = tree_script(a, b, weights=prices[0])
    assert applied(a, edits) == tuple(map(nested, b))
    assert sum(edit.cost for edit in edits) == selkow(a, b, prices[1])


def test_positions_in_a_single_tree_are_those_of_nltk():
    a, b = Tree.fromstring("(S (A x) (B y))"), Tree.fromstring("(T (C w) (A x) (B z))")
    edits = tree_script(a, b)
    assert [edit.operation for edit in edits] == ["replace", "insert", "replace"]
    assert (edits[0].source, b[edits[1].target], a[edits[2].source]) == ((), edits[1].new, "y")


def test_every_form_of_a_tree_is_the_same_tree():
    text = "(NP (D die) (N Bälge))"
    for tree in (ParentedTree.fromstring(text), Tree("NP", [("die", "D"), ("Ba\u0308lge", "N")])):
        assert tree_distance(tree, text) == 0


@pytest.mark.parametrize("metric", METRICS)
def test_trees_at_the_limits(metric):
    assert (
        tree_distance(chain(MAX_DEPTH), chain(MAX_DEPTH - 1), metric=metric)
        == {
            "selkow": 3,
            "zhang-shasha": 2,
        }[metric]
    )
    wide = Tree("S", ["a"] * (MAX_NODES - 1))
    assert tree_distance(wide, "(S b)", metric=metric) == MAX_NODES - 1
    terms = [chain(MAX_DEPTH), chain(3), []]
    expected = [[tree_distance(a, b, metric=metric) for b in terms] for a in terms]
    assert tree_cdist(terms, terms, metric=metric).tolist() == expected


def test_the_script_of_the_deepest_trees():
    assert sum(edit.cost for edit in tree_script(chain(MAX_DEPTH), chain(MAX_DEPTH - 1))) == 3


def test_the_greatest_weights_do_not_overflow():
    weights = Weights(10**6, 10**6, 0.000001)
    a, b = chain(MAX_DEPTH), chain(MAX_DEPTH - 1)
    assert tree_distance(a, b, weights=weights, metric="zhang-shasha") == 2 * 10**6
    assert tree_cdist([a], [[]], weights=(10**6,) * 3)[0, 0] == (2 * MAX_DEPTH + 1) * 10**6


def test_zhang_shasha_refuses_a_zigzag_that_would_take_minutes():
    tree = Tree("X", ["a"] * 4000)
    for _ in range(MAX_DEPTH - 1):
        tree = Tree("X", ["a", tree, "a"])
    with pytest.raises(LimitError, match="Selkow"):
        tree_distance(tree, tree, metric="zhang-shasha")
    with pytest.raises(LimitError, match="Selkow"):
        tree_cdist([tree], [tree], metric="zhang-shasha")


@pytest.mark.parametrize("metric", METRICS)
def test_cdist_in_many_tiles(monkeypatch, metric):
    trees = [chain(depth) for depth in range(1, 12)]
    expected = np.array([[tree_distance(a, b, metric=metric) for b in trees] for a in trees])
    monkeypatch.setattr(module, "_NODE_PAIRS_A_TILE", 2000)
    assert (tree_cdist(trees, trees, metric=metric, workers=2) == expected).all()
    assert (tree_cdist(trees[:2], trees, metric=metric) == expected[:2]).all()


@pytest.mark.parametrize(
    ("term", "options", "error"),
    [
        ("(a", {}, InputError),
        (3, {}, InputError),
        ("(a)", {"metric": "other"}, InputError),
        ("(a)", {"cutoff": -1}, InputError),
        (["a"] * (MAX_NODES + 1), {}, LimitError),
    ],
)
def test_bad_input(term, options, error):
    with pytest.raises(error):
        tree_distance(term, "(a)", **options)
