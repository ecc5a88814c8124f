from collections import Counter
from itertools import combinations, product
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import levenshtein
from naive_paper import make_rectangle, retrieved, selkow, word_free
from naive_trees import any_trees, tagged_trees
from nltk import Tree

from lepage import InputError, LimitError, Treebank
from lepage.analogy.nodes import nodes_of, of_words
from lepage.analogy.rectangles import FAR, find_rectangles
from lepage.display.analogies import explain_analysis
from lepage.metric.brackets import write_tree
from lepage.metric.forests import Forest
from lepage.syntax.paper.analyser import Analyser, analyse
from lepage.syntax.paper.experiment import leave_one_out
from lepage.syntax.paper.habits import SPELLING_DOUBTS, Habits, spelling
from lepage.syntax.paper.sides import Side
from lepage.syntax.paper.transfer import Analogies, neighbours

FIGURE = [
    "(S (NP (DT the) (NN lamp)) (VP (VBZ turns) (PRT (RP on))))",
    "(S (NP (DT the) (JJ green) (NN signal)) (VP (VBZ is) (ADVP (RB on))))",
    "(S (NP (DT the) (NN signal)) (VP (VBZ is) (ADVP (RB off))))",
]
PROTOTYPE = ["the", "green", "lamp", "turns", "off"]
EXPECTED = "(S (NP (DT the) (JJ green) (NN lamp)) (VP (VBZ turns) (PRT (RP off))))"

sentences = st.lists(st.text("abc", min_size=1, max_size=4), min_size=4, max_size=9, unique=True)


@st.composite
def dense_banks(draw):
    """Distinct sentences that are close enough for many analogies, with a few shapes."""
    pool = ["".join(letters) for letters in product("ab", "cde", ["f", "g", "fh"], "z")]
    trees = []
    for text in draw(st.lists(st.sampled_from(pool), min_size=5, max_size=9, unique=True)):
        leaves = [Tree(draw(st.sampled_from("NNNV")), [word]) for word in text]
        trees.append(Tree("S", [Tree("P", leaves[:2]), *leaves[2:]]))
    return trees


def texts(analyses):
    return [write_tree(analysis.tree) for analysis in analyses]


@pytest.mark.parametrize("trees", ["both", "construct"])
def test_the_papers_figure(trees):
    best = analyse(Treebank(FIGURE), PROTOTYPE, trees=trees)[0]
    assert (write_tree(best.tree), best.kind, sorted(best.examples)) == (
        EXPECTED,
        "exact",
        [0, 1, 2],
    )


def test_retrieval_needs_the_tree_to_be_in_the_bank():
    bank = Treebank(FIGURE)
    assert analyse(bank, PROTOTYPE, trees="retrieve") == []
    bank.add("(S (NP (DT a) (JJ big) (NN cat)) (VP (VBZ wakes) (PRT (RP up))))")
    assert texts(analyse(bank, PROTOTYPE, trees="retrieve")) == [EXPECTED]


def test_the_explanation_has_both_rectangles():
    bank = Treebank(FIGURE)
    shown = explain_analysis(bank, analyse(bank, PROTOTYPE)[0])
    assert shown.count("╳") == 2
    assert "D  the green lamp turns off" in shown
    assert "D  (S (NP (DT) (JJ) (NN)) (VP (VBZ) (PRT (RP))))" in shown
    assert "fails" not in shown


def test_a_bank_sentence_gets_its_commonest_tree_in_any_case():
    bank = Treebank(["(TOP (S (N time) (V flies)))", *["(TOP (NP (N time) (N flies)))"] * 2])
    found = analyse(bank, ["Time", "flies"])
    assert texts(found) == ["(TOP (NP (N Time) (N flies)))", "(TOP (S (N Time) (V flies)))"]
    assert [one.confidence for one in found] == pytest.approx([2 / 3, 1 / 3])
    assert texts(analyse(bank, ["time", "flies"], tags="NV")) == ["(TOP (S (N time) (V flies)))"]


def test_sentences_with_nothing_in_common_make_no_analogy():
    bank = Treebank(["(S (A a) (B b))", "(S (A c) (B d))", "(S (A e) (B f))"])
    assert analyse(bank, ["g", "h"]) == []


def test_an_analogy_whose_words_pair_off_holds_at_any_distance():
    bank = Treebank(
        ["(S (P he) (V walks))", "(S (P he) (VP (M can) (B run)))", "(S (N Al) (V walks))"]
    )
    assert texts(analyse(bank, ["Al", "can", "run"], top=1)) == ["(S (N Al) (VP (M can) (B run)))"]


def test_given_tags_are_kept():
    found = analyse(Treebank(FIGURE), PROTOTYPE, tags="VWXYZ")
    assert {"".join(tag for _, tag in one.tree.pos()) for one in found} == {"VWXYZ"}


def test_a_word_keeps_the_tag_that_it_has_elsewhere():
    nouns = [f"(NP (DT the) (NN {noun}))" for noun in ("ant", "bee", "cat")]
    bank = Treebank([*nouns, *["(S (NP (DT my) (NNS dogs)) (VP (VBP bark) (RB a) (RB lot)))"] * 3])
    assert texts(analyse(bank, ["the", "dogs"], top=1)) == ["(NP (DT the) (NNS dogs))"]


def test_a_lone_word_is_no_tree():
    bank = Treebank(["(N cat)", "(S (N cat) (V naps))", "(S (N dog) (V naps))", "(S dog dog dog)"])
    found = analyse(bank, ["dog"], top=50)
    assert texts(found)[0] == "(N dog)"
    assert all(isinstance(one.tree, Tree) for one in found)


def test_words_without_tags():
    bank = Treebank(["(S (NP Ada Byron) (V sings))", "(S (NP Ada Byron) (VP (V can) (V sing)))"])
    bank.add("(S (NP Ada King) (V sings))")
    best = analyse(bank, ["Ada", "King", "can", "sing"])[0]
    assert write_tree(best.tree) == "(S (NP Ada King) (VP (V can) (V sing)))"
    assert "(NP _ _)" in explain_analysis(bank, best)


@pytest.mark.parametrize(
    ("words", "options"),
    [([], {}), ("a b", {}), (["a"], {"top": 0}), (["a"], {"trees": "x"}), (["a"], {"tags": []})],
)
def test_bad_arguments(words, options):
    with pytest.raises(InputError):
        analyse(Treebank(FIGURE), words, **options)


def test_a_batch_keeps_its_lines(cli, tmp_path):
    (tmp_path / "bank.mrg").write_text("\n".join(FIGURE))
    stdin = "nothing like it\nthe green lamp turns off\n"
    result = cli("parse", "--method", "paper", "--bank", tmp_path / "bank.mrg", stdin=stdin)
    assert (result.stdout.splitlines(), result.exit_code) == (["(())", EXPECTED], 1)
    assert "no analogy" in result.stderr


@given(st.lists(any_trees(), min_size=1, max_size=4), any_trees("abcd"), st.integers(0, 3))
def test_a_sides_distances_are_selkows(trees, other, slack):
    side = Side(Forest.of(trees))
    reach = side.distances([nodes_of(Forest.of([other]))], side.everything, slack=slack)[0]
    between = side.distances(side.everything, side.everything)
    for tree, term in zip(trees, side.terms, strict=True):
        limit = (max(len(tree.treepositions()), len(other.treepositions())) + slack) // 2
        assert reach[term] == (selkow(other, tree) if selkow(other, tree) <= limit else FAR)
        assert between[term, side.terms[0]] == selkow(tree, trees[0])


@given(sentences, st.sampled_from([0, 8]), st.randoms(use_true_random=False))
def test_every_triple_is_found_once(words, slack, random):
    prototype, *bank = words
    source = Side.of_sentences(bank)
    target = Side.of_sentences([random.choice("xyz") for _ in bank])
    examples, reach = neighbours(source, of_words(prototype), slack)
    analogies = Analogies(source, target, of_words(prototype), examples, reach, slack)
    triples = [
        triple
        for triple in combinations(range(len(bank)), 3)
        if make_rectangle(
            [*(bank[n] for n in triple), prototype], levenshtein, None if slack else len
        )
    ]

    def kinds(triple):
        return tuple(sorted(target.terms[list(triple)]))

    def pairs_off(triple):
        letters = Counter(prototype + "".join(bank[n] for n in triple))
        return all(times % 2 == 0 for times in letters.values())

    shown = [analogies.entries(group) for group in range(len(analogies.groups))]
    assert dict(zip(map(kinds, shown), analogies.groups[:, 3], strict=True)) == Counter(
        map(kinds, triples)
    )
    assert {tuple(sorted(triple)) for triple in shown} <= set(triples)
    if set(prototype) <= set("".join(bank)):
        paired = list(filter(pairs_off, triples))
        assert set(map(kinds, shown[: analogies.paired()])) == set(map(kinds, paired))
        useful = source.pairing_off(of_words(prototype))
        assert {number for triple in paired for number in triple} <= set(useful)
        everywhere = filter(pairs_off, combinations(range(len(bank)), 3))
        assert set(useful) <= {number for triple in everywhere for number in triple}


def test_more_groups_than_the_first_table_holds():
    ones, kinds = np.ones((30, 30), np.int32), np.arange(30, dtype=np.int32)
    groups = find_rectangles(ones[0], ones, kinds, np.zeros(31, np.int64))
    assert [tuple(row) for row in groups[:, :3].tolist()] == list(combinations(range(30), 3))


@settings(max_examples=30)
@given(dense_banks())
def test_the_experiment_equals_trying_every_quadruple(trees):
    golds = [word_free(tree).freeze() for tree in trees]
    results = [retrieved(trees, number) for number in range(len(trees))]
    rows = list(zip(golds, results, strict=True))
    errors = [selkow(gold, shape) for gold, found in rows for shape in found.elements()]
    report = leave_one_out(Treebank(trees))
    assert (report.delivered, report.exact) == (len(errors), errors.count(0))
    assert report.coverage == sum(map(bool, results)) / len(trees)
    assert report.pairs == sum(golds.count(gold) - 1 for gold in golds)
    if errors and report.pairs:
        recalled = sum(golds.count(gold) - 1 for gold, found in rows if gold in found)
        assert report.recall == recalled / report.pairs
        assert report.node_error == pytest.approx(np.mean(errors))
        assert report.node_error_deviation == pytest.approx(np.std(errors))


@pytest.mark.parametrize("variant", ["paper", "ours"])
def test_duplicates_take_no_part(variant):
    trees = [f"(NP (DT the) (NN {noun}))" for noun in ("ant", "bee", "cat", "dog")]
    again = [tree.replace("the", "The") for tree in trees]
    assert leave_one_out(Treebank(trees * 2 + again), variant) == leave_one_out(
        Treebank(trees), variant
    )
    assert leave_one_out(Treebank(trees[:1] * 9), variant).coverage == 0


@given(dense_banks(), st.data())
def test_a_held_out_tree_has_no_effect_on_its_own_analysis(trees, data):
    entry = data.draw(st.integers(0, len(trees) - 1))
    words = trees[entry].leaves()
    other = Tree("Q", [Tree(f"T{at}", [word]) for at, word in enumerate(words)])

    def ranked(bank, without):
        found = Analyser(Treebank(bank)).rank(words, without=without)
        return {one.proposal.nodes: one.confidence for one in found}

    rest = trees[:entry] + trees[entry + 1 :]
    expected = pytest.approx(ranked(rest, None))
    assert ranked([*rest, trees[entry]], len(rest)) == expected
    assert ranked([*rest, other], len(rest)) == expected


@given(
    st.lists(tagged_trees(max_leaves=4), min_size=3, max_size=12),
    st.text("abcde", min_size=1, max_size=5),
)
def test_analyses_have_the_prototypes_words(trees, words):
    bank = Treebank(trees)
    found = analyse(bank, list(words), top=50)
    assert sum(one.confidence for one in found) <= 1 + 1e-9
    for one in found:
        assert one.tree.leaves() == list(words)
        terms = [*(bank.sentences[number] for number in one.examples), tuple(words)]
        assert terms[0] == terms[1] if len(terms) == 2 else make_rectangle(terms, levenshtein)


@given(
    st.lists(st.tuples(st.text("aB1", min_size=1), st.sampled_from("NV")), min_size=1),
    st.text("aB1"),
)
def test_all_chances_at_once_equal_each_alone(uses, word):
    habits = Habits(Counter((spelling(text), tag) for text, tag in uses), SPELLING_DOUBTS)
    each = [log(habits.chance(spelling(word), tag)) for tag in "NV"]
    assert np.log(habits.chances(spelling(word), {"N": 0, "V": 1})) == pytest.approx(each)


def test_a_bank_too_dense_for_every_triple_is_refused():
    bank = Treebank(f"(NP (DT the) (NN w{number}))" for number in range(1100))
    with pytest.raises(LimitError, match="use a part of the bank"):
        leave_one_out(bank)


def test_ours_is_more_precise_on_atis(data):
    bank = Treebank.load(data / "treebanks" / "atis.train.mrg")
    unchanged, ours = leave_one_out(bank, "paper"), leave_one_out(bank, "ours")
    assert unchanged.precision < 0.86 < ours.precision
    assert ours.recall > 0.69
    assert ours.coverage >= unchanged.coverage
