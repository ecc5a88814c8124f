"""The chart's kernels against references that list every tree."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from naive_chart import (
    chart_examples,
    chart_trees,
    class_weights,
    edge_posteriors,
    grammar_trees,
    piece_weight,
    shared_nodes,
    tree_edges,
)

from lepage.metric.forests import MAX_DEPTH, Forest
from lepage.syntax.chart import classes, cues, decoding, words
from lepage.syntax.chart.confidence import curve, fit_curve
from lepage.syntax.chart.examples import Example, examples_of, forest_of, within_depth
from lepage.syntax.chart.learning import Recipe, learn
from lepage.syntax.chart.model import Weighing
from lepage.syntax.chart.pieces import learn_pieces, posteriors, weigh_by_pieces
from lepage.syntax.chart.search import search, step_chances
from lepage.syntax.chart.steps import FIRST_TAG, collect_names, count_steps, cut_trees
from lepage.syntax.chart.support import Supporter
from lepage.syntax.chart.tables import find_all, joined, make_table, text_keys

banks = st.lists(chart_examples(), min_size=1, max_size=4)
seeds = st.integers(0, 99)
quick = settings(max_examples=40)


def pair(a, b):
    return int(joined(np.array([a]), np.array([b]))[0])


class Setting:
    """A bank's grammar, and the chart of its first sentence with random evidence."""

    def __init__(self, bank, seed, **pruning):
        self.random, self.names = np.random.default_rng(seed), collect_names(bank)
        steps, self.bank_chart = cut_trees(bank, self.names, from_left=bool(seed % 2))
        self.grammar, self.words = count_steps(steps, self.bank_chart), bank[0].words
        size, tags = len(self.words), range(FIRST_TAG, FIRST_TAG + len(self.names.tags))
        self.leaves = np.array([(t, i, i + 1) for i in range(size) for t in tags], np.int32)
        self.leaf_odds = self.random.uniform(0.1, 3, len(self.leaves))
        self.odds = self.random.uniform(0.1, 3, (size + 1, size + 1, self.names.kinds))
        self.odds[:, :, 0] = 1
        options = {"glue": False, "beam": 50, "ratio": 0.0, "floor": 0.0} | pruning
        self.chart = search(self.grammar, self.leaves, self.leaf_odds, self.odds, **options)
        assume(self.tree_count() < 400)
        self.bonus = self.random.normal(size=len(self.chart.edges))

    def tree_count(self):
        counts = [int(item <= self.chart.leaves) for item in range(len(self.chart.items))]
        for parent, left, right, _ in self.chart.edges.tolist():
            counts[parent] += counts[left] * counts[right]
        return counts[self.chart.root]

    def as_set(self, tree):
        items, edges, _ = self.chart
        if isinstance(tree, int):
            return frozenset({(-items[tree, 0], *items[tree, 1:])} if tree else ())
        own = {(edges[tree[0], 3], *items[edges[tree[0], 0], 1:])}
        return self.as_set(tree[1]) | self.as_set(tree[2]) | own

    def grammar_trees(self):
        chances = step_chances(self.grammar, False)
        return grammar_trees(self.grammar.steps, chances, self.leaves, self.leaf_odds, self.odds)


@given(st.lists(st.integers(0, 30)), st.lists(st.integers(0, 40)))
def test_a_table_finds_the_first_place_of_each_key(keys, sought):
    table = make_table(np.array(keys, np.int64) * 64)
    expected = [keys.index(key) if key in keys else -1 for key in sought]
    assert find_all(table, np.array(sought, np.int64) * 64).tolist() == expected


@given(chart_examples(7))
def test_an_example_survives_being_a_tree(example):
    assert examples_of(forest_of(example)) == [example]


@given(chart_examples(7), st.booleans())
def test_a_tree_survives_being_cut_into_steps(example, from_left):
    names = collect_names([example])
    steps, chart = cut_trees([example], names, from_left)
    weighing = Weighing(steps, chart, [np.ones(len(chart.edges))], False)
    found = decoding.Pool(names, [weighing]).best(example.words, 2)
    assert [candidate.example for candidate in found] == [example]


@quick
@given(banks, seeds)
def test_the_search_finds_every_tree_of_the_grammar(bank, seed):
    setting = Setting(bank, seed)
    found = [setting.as_set(tree) for tree in chart_trees(setting.chart)]
    assert len(found) == len(set(found))
    assert set(found) == set(setting.grammar_trees())


@quick
@given(banks, seeds)
def test_pruning_keeps_the_trees_that_are_likelier_than_the_floor(bank, seed):
    weights = Setting(bank, seed).grammar_trees()
    pruned = Setting(bank, seed, floor=0.02)
    kept = {pruned.as_set(tree) for tree in chart_trees(pruned.chart)}
    total = sum(weights.values())
    assert {tree for tree, weight in weights.items() if weight > 0.021 * total} <= kept
    assert kept
    assert kept <= set(weights)


@quick
@given(banks, seeds)
def test_posteriors_sum_over_all_trees(bank, seed):
    setting = Setting(bank, seed)
    chart, bonus = setting.chart, setting.bonus
    inside = np.where(np.arange(len(chart.items)) > chart.leaves, -np.inf, 0)
    expected = edge_posteriors(chart, lambda tree: np.exp(bonus[tree_edges(tree)].sum()))
    assert posteriors(chart.edges, bonus, inside, chart.root) == pytest.approx(expected)


@quick
@given(banks, seeds, st.integers(1, 12))
def test_the_best_derivations_are_the_best_trees(bank, seed, top):
    setting = Setting(bank, seed)
    scores = [setting.bonus[tree_edges(tree)].sum() for tree in chart_trees(setting.chart)]
    paths = decoding.best_derivations(setting.chart, setting.bonus, top)
    found = [sum(setting.bonus[edge] for edge in path if edge >= 0) for path in paths]
    assert found == pytest.approx(sorted(scores, reverse=True)[:top])
    assert len(set(map(tuple, paths))) == len(paths)


@quick
@given(banks, seeds)
def test_classes_are_summed_out_exactly(bank, seed):
    setting = Setting(bank, seed)
    chart, random, steps = setting.chart, setting.random, setting.grammar.steps
    sizes = random.choice([1, 2, 4, 16], len(setting.grammar.symbol_counts)).astype(np.int32)
    sizes[:FIRST_TAG] = 1
    offsets = np.append(0, sizes[steps[:, :3]].prod(1).cumsum())
    counts = random.uniform(0.1, 5, (len(sizes) + chart.leaves, classes.MOST)).astype(np.float32)
    view = classes.Classes(sizes, offsets, random.random(offsets[-1], np.float32), counts)
    entries = np.full((chart.leaves, 4), -1, np.int32)
    entries[:, 0], entries[:, 3] = setting.leaves[:, 0], len(sizes) + np.arange(chart.leaves)
    vectors = [np.ones(1)]
    for (tag, _, _, word), odds in zip(entries, setting.leaf_odds, strict=True):
        prior, pull = counts[tag] / counts[tag].sum(), classes._PULL[3]
        vectors.append(odds * (counts[word] + pull * prior) / (counts[word].sum() + pull) / prior)
    expected = edge_posteriors(
        chart, lambda tree: class_weights(tree, chart, view, vectors, setting.bonus)[0]
    )
    found, _ = classes.run_view(view, chart, entries, np.log(setting.leaf_odds), setting.bonus)
    assert found == pytest.approx(expected, abs=1e-4)


@quick
@given(banks, seeds)
def test_pieces_are_summed_over_every_way_to_chain_them(bank, seed):
    setting = Setting(bank + bank[:2], seed)
    chart, tags = setting.chart, setting.bank_chart.items[1 : setting.bank_chart.leaves + 1, 0]
    bank_keys = joined(tags, text_keys(word for tree in bank + bank[:2] for word in tree.words))
    pieces = learn_pieces(setting.grammar, setting.bank_chart, bank_keys)
    rows = [(key, n) for key, n in pieces.table.tolist() if 0 <= n < len(pieces.weights)]
    chances = {key: np.exp(pieces.weights[number]) for key, number in rows}
    keys = joined(setting.leaves[:, 0], text_keys(setting.words)[setting.leaves[:, 1]])

    def weight(tree):
        chained = piece_weight(tree, chart, chances, pair, keys.tolist(), setting.leaf_odds)
        return chained * np.exp(setting.bonus[tree_edges(tree)].sum())

    found = weigh_by_pieces(pieces, chart, keys, np.log(setting.leaf_odds), setting.bonus)
    assert found == pytest.approx(edge_posteriors(chart, weight))


def test_only_shared_words_become_pieces():
    bank = [Example(("the", noun), ("D", "N"), (("NP", 0, 2),)) for noun in ("cat", "dog")]
    steps, chart = cut_trees(bank, collect_names(bank), True)
    keys = joined(chart.items[1:5, 0], text_keys(["the", "cat", "the", "dog"]))
    table = learn_pieces(count_steps(steps, chart), chart, keys).table
    step = chart.edges[0, 3]
    sought = [pair(pair(step, keys[0]), 0), pair(pair(step, keys[0]), keys[1]), keys[1]]
    assert (find_all(table, np.array(sought)) >= 0).tolist() == [True, False, False]


@quick
@given(banks, chart_examples())
def test_support_is_the_largest_shared_piece(bank, example):
    forest, tree = Forest.joined(list(map(forest_of, bank))), forest_of(example)
    nodes = np.flatnonzero(~tree.is_word).tolist()
    others = [list(other.subtrees()) for other in forest.trees()]
    supports = Supporter(forest).supports(tree, nodes)
    for node, found in zip(tree.trees()[0].subtrees(), supports, strict=True):
        sizes = [max(shared_nodes(node, other) for other in subtrees) for subtrees in others]
        assert (found[0][0] if found else 0) == max(sizes)
        assert all(size == sizes[support.index] for size, support in found)


def test_cues_learn_what_only_the_neighbour_tells():
    atoms, places = words.spell([("to", "run"), ("a", "run")])
    spans = np.column_stack([places, places + 1])[1::2]
    voters = cues.new_voters(cues.TAG_CUES, 2, len(atoms))
    assert cues.vote(voters, atoms, spans) == pytest.approx(0.5)
    for _ in range(20):
        cues.teach(voters, atoms, spans, np.array([0, 1], np.int32), 0.2)
    assert cues.vote(voters, atoms, spans) == pytest.approx(np.eye(2), abs=0.05)


@pytest.mark.parametrize("words_at_once", [1000, 90])
def test_classes_learn_a_dependency_that_steps_miss(words_at_once):
    def tree(subject, verb):
        return Example((subject, verb), ("N", "V"), (("S", 0, 2),))

    bank = [tree("he", "runs"), tree("they", "run")] * 100
    model = learn(bank, Recipe(cuts=1, views=1, held_out=0, words_at_once=words_at_once))
    (view,), (steps, chart) = model.cuts[0].views, cut_trees(bank[:1], model.names, True)

    def weight(*sentence):
        atoms, places = words.spell([sentence])
        words.add_habits(model.habits, atoms, places)
        tags = chart.items[1:3, 0]
        keys = words.entry_keys(atoms[places], tags)
        counts = view.words[words.find_entries(model.lexicon, keys, tags, len(view.sizes))[:, -1]]
        vectors = [np.ones(1), *(counts / view.words[tags].clip(1e-9))]
        return class_weights(chart_trees(chart)[0], chart, view, vectors, np.zeros(len(steps)))[0]

    assert weight("he", "runs") > 5 * weight("he", "run")


def test_a_curve_recovers_the_rates_that_made_its_data():
    random, weights = np.random.default_rng(0), np.array([-1.0, 2.0])
    terms = np.column_stack([np.ones(20_000), random.normal(size=20_000)])
    right = random.random(20_000) < curve(terms, weights)
    assert fit_curve(terms, right.tolist(), np.zeros(2)) == pytest.approx(weights, abs=0.07)


def test_a_very_deep_tree_loses_only_its_deepest_brackets():
    deep = Example(("a",) * 300, ("P",) * 300, tuple(("X", i, 300) for i in range(299)))
    kept = within_depth(deep)
    assert kept.brackets == deep.brackets[: len(kept.brackets)]
    assert MAX_DEPTH - 5 < forest_of(kept).trees()[0].height() < MAX_DEPTH
