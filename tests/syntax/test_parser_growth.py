"""The parser with vectors, with added trees, and on banks that it reads in blocks."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from naive_chart import chart_examples

from lepage import LimitError, Treebank, write_tree
from lepage.syntax.chart import kinship, supply, words
from lepage.syntax.chart.decoding import Pool
from lepage.syntax.chart.examples import examples_of
from lepage.syntax.chart.growing import grown
from lepage.syntax.chart.learning import Recipe, learn
from lepage.syntax.chart.model import weigh
from lepage.syntax.chart.steps import FIRST_TAG, collect_names, count_steps, cut_trees
from lepage.syntax.scoring import score
from lepage.vectors.space import Vectors

QUICK = Recipe(views=1, rounds=3, held_out=0)
banks = st.lists(chart_examples(), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def starter():
    return Treebank.load("starter")


@pytest.fixture
def learnings(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        supply, "learn", lambda e, **k: sizes.append(len(e)) or learn(e, QUICK, **k)
    )
    return sizes


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_a_bank_word_gets_the_vote_of_the_others(seed):
    random, names = np.random.default_rng(seed), list("abcdefghij")
    vectors, tags = Vectors(names, random.normal(size=(10, 4))), np.arange(10, dtype=np.int32) % 3
    atoms, places = words.spell([names])
    terms = kinship.terms_of(vectors, names)
    kinship.add_kin(kinship.learn_kinship(vectors, names, atoms[places], tags), atoms, places)
    for out in range(10):
        rest = np.arange(10) != out
        others = kinship.learn_kinship(
            vectors, np.array(names)[rest], atoms[places[rest]], tags[rest]
        )
        alone, place = words.spell([[names[out]]])
        kinship.add_kin(others, alone, place, terms[[out]])
        assert alone[place].tolist() == atoms[places[[out]]].tolist()


def test_vectors_that_know_the_tags_help_and_random_ones_do_not(starter):
    train, test = starter.subset(range(0, 590, 5)), starter.subset(range(1, 590, 5))
    tag_of = dict(pair for tree in starter for pair in tree.pos())
    tags, random = sorted(set(tag_of.values())), np.random.default_rng(0)
    noise = random.normal(size=(len(tag_of), len(tags)))
    planted = np.eye(len(tags))[[tags.index(tag) for tag in tag_of.values()]] + noise / 10

    def accuracy(vectors):
        found = train.parse_many(test.sentences, vectors=vectors, cache=False)
        return score(test, [analyses[0].tree for analyses in found]).tag_accuracy

    plain = accuracy(None)
    assert accuracy(Vectors(tag_of, planted)) > plain + 5 > accuracy(Vectors(tag_of, noise)) + 3


def test_vectors_without_any_word_of_the_bank_get_a_notice_and_too_wide_ones_an_error(caplog):
    bank = Treebank(["(X (A a) (B b))"])
    assert bank.parse("b z", vectors=Vectors(["z"], [[1]]), cache=False)
    assert "0 of the bank's 2 words" in caplog.text
    with pytest.raises(LimitError, match="4,096"):
        bank.parse("b z", vectors=Vectors(["z"], np.ones((1, kinship.MAX_DIMENSIONS + 1))))


@given(banks, st.integers(1, 12))
def test_blocks_hold_every_tree_once(bank, size):
    _, chart = cut_trees(bank, collect_names(bank), True)
    blocks = list(chart.blocks(size))
    assert [n for span, _ in blocks for n in range(span.start, span.stop)] == [*range(chart.leaves)]
    assert np.concatenate([part.edges[:, 3] for _, part in blocks]).tolist() == [*chart.edges[:, 3]]


@settings(max_examples=30)
@given(banks, chart_examples())
def test_a_grown_model_has_the_steps_of_all_its_trees_and_sound_weights(bank, tree):
    model = learn([*bank, tree], QUICK)
    added = tree._replace(words=tree.words[::-1], tags=tree.tags[::-1])
    before = model.cuts[0].views[0].weights.copy(), model.tagger.weights.copy()
    more = grown(model, [added])
    assume(more is not None)
    expected = count_steps(*cut_trees([*bank, tree, added], more.names, True))
    grammar, _, (view,) = more.cuts[0]
    assert sorted(zip(grammar.steps.tolist(), grammar.counts, strict=True)) == sorted(
        zip(expected.steps.tolist(), expected.counts, strict=True)
    )
    assert grammar.symbol_counts.tolist() == expected.symbol_counts.tolist()
    totals = np.zeros((len(view.sizes), 16))
    for step, weights in zip(
        grammar.steps, np.split(view.weights, view.offsets[1:-1]), strict=True
    ):
        totals[step[0], : view.sizes[step[0]]] += weights.reshape(view.sizes[step[0]], -1).sum(1)
    assert totals[totals > 0] == pytest.approx(1, abs=1e-3)
    weighings = weigh(more, added.words, added.tags, care=1e6)
    for weighing in weighings:
        at_root = weighing.chart.edges[:, 0] == weighing.chart.root
        assert [votes[at_root].sum() for votes in weighing.votes] == pytest.approx([1, 1], abs=1e-3)
        assert (weighing.chart.items[1 : weighing.chart.leaves + 1, 0] >= FIRST_TAG).all()
    assert added in [found.example for found in Pool(more.names, weighings).best(added.words, 500)]
    assert np.array_equal(model.cuts[0].views[0].weights, before[0])
    assert np.array_equal(model.tagger.weights, before[1])


def test_added_trees_teach_like_sentences_without_learning_again(starter, learnings):
    bank = starter.subset(range(0, 400, 2))
    tree = "(S (NP (NN lamp) (JJ {})) (VP (VBZ zonks)) (. .))".format

    def best(adjective):
        return write_tree(bank.parse(f"lamp {adjective} zonks .", cache=False)[0].tree)

    assert tree("big") not in best("big")
    for adjective in ("old", "green", "new"):
        bank.add(tree(adjective))
        best("small")
    assert tree("big") in best("big")
    assert learnings == [200]


def test_a_new_tag_or_much_growth_makes_it_learn_again(starter, learnings):
    bank = starter.subset(range(100))
    for trees in ([], ["(S (NEW a) (. .))"], [bank[0]] * 10, [bank[0]]):
        for tree in trees:
            bank.add(tree)
        bank.parse("a dog a dog", cache=False)
    assert learnings == [100, 101, 112]


def test_a_large_bank_takes_in_its_held_out_trees_by_growing(starter):
    examples = examples_of(starter.forest)
    model = learn(examples, QUICK._replace(held_out=10, words_at_once=1000))
    expected = count_steps(*cut_trees(examples, model.names, True))
    assert model.cuts[0].grammar.symbol_counts.tolist() == expected.symbol_counts.tolist()


def test_a_bank_that_is_dropped_takes_its_model_along():
    bank = Treebank(["(X (A a) (B b))"])
    bank.parse("b a", cache=False)
    kept = weakref.ref(supply.supply_for(bank, None))
    del bank
    gc.collect()
    assert kept() is None
