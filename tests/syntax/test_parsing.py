import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_chart import chart_examples
from nltk import Tree

from lepage import InputError, LimitError, Treebank
from lepage.metric.brackets import read_tree, write_tree
from lepage.syntax.chart import parser
from lepage.syntax.chart.examples import examples_of, forest_of
from lepage.syntax.scoring import score
from lepage.syntax.sentences import MAX_WORDS, read_sentence

LAMPS = [
    "(S (NP (DT the) (NN lamp)) (VP (VBZ turns) (RP on)))",
    "(S (NP (DT the) (JJ green) (NN signal)) (VP (VBZ is) (RP on)))",
    "(S (NP (DT the) (NN signal)) (VP (VBZ is) (RP off)))",
]
GREEN_LAMP = "(S (NP (DT the) (JJ green) (NN lamp)) (VP (VBZ turns) (RP off)))"


@pytest.fixture(scope="module")
def starter():
    return Treebank.load("starter")


def best(bank, sentence, **options):
    return write_tree(bank.parse(sentence, **options)[0].tree)


def test_three_trees_give_the_tree_of_a_fourth_sentence():
    assert best(Treebank(LAMPS), "the green lamp turns off") == GREEN_LAMP


def test_pieces_alone_give_it_too(monkeypatch):
    monkeypatch.setattr(parser, "LONGEST_ANALOGY", 0)
    assert best(Treebank(LAMPS), "the green lamp turns off") == GREEN_LAMP


def test_a_whole_sentence_analogy_adds_to_the_confidence(monkeypatch, starter):
    voted = starter.parse("the green lamp turns off")[0]
    monkeypatch.setattr(parser, "LONGEST_ANALOGY", 0)
    alone = starter.parse("the green lamp turns off")[0]
    assert voted.tree == alone.tree
    assert voted.confidence > alone.confidence


def test_every_bank_sentence_gets_its_bank_tree(starter):
    for index, (found,) in enumerate(starter.parse_many(starter.sentences)):
        assert found.tree in [starter[other] for other in found.examples[:3]]
        assert starter.sentences[found.examples[0]] == starter.sentences[index]


def test_the_top_trees_start_with_the_best_and_come_in_full_number(starter):
    found = starter.parse("the old dog barks .", top=20)
    assert len(found) == 20
    assert found[:1] == starter.parse("the old dog barks .")


def test_the_commoner_of_two_bank_trees_comes_first():
    bank = Treebank(["(X (P a) (Q b))", "(Y (P a) (Q b))", "(Y (P a) (Q b))"])
    found = bank.parse("a b", top=2)
    assert [(a.tree.label(), a.examples[0]) for a in found] == [("Y", 1), ("X", 0)]
    assert [a.confidence for a in found] == pytest.approx([2 / 3, 1 / 3])


def test_an_added_tree_counts_from_the_next_parse():
    bank = Treebank(LAMPS)
    assert "ADVP" not in best(bank, "the lamp is on again")
    bank.add("(S (NP (DT the) (NN signal)) (VP (VBZ is) (RP off) (ADVP (RB again))))")
    assert "(ADVP (RB again))" in best(bank, "the lamp is on again")


@settings(max_examples=25)
@given(
    st.lists(chart_examples(5), min_size=1, max_size=4),
    st.lists(st.sampled_from("abcz") | st.text(min_size=1, max_size=3), min_size=1, max_size=9),
)
def test_any_bank_gives_any_sentence_well_formed_trees(examples, words):
    bank = Treebank([forest_of(example).trees()[0] for example in examples])
    found = bank.parse(words, top=4, cache=False)
    confidences = [analysis.confidence for analysis in found]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 < sum(confidences) <= 1 + 1e-9
    assert len({write_tree(analysis.tree) for analysis in found}) == len(found)
    for analysis in found:
        assert analysis.tree.leaves() == words
        assert len(read_tree(write_tree(analysis.tree)).leaves()) == len(words)
        assert all(0 <= bracket.confidence <= 1 for bracket in analysis.brackets)


@pytest.mark.parametrize(
    ("trees", "sentence", "expected"),
    [
        (
            ["(S (NP the cat) (VP sat down))", "(S (NP a dog) (VP ran off))"],
            "a cat ran down",
            "(S (NP a cat) (VP ran down))",
        ),
        (["(句 (名 猫) (動 寝る))", "(句 (名 犬) (動 走る))"], "犬 寝る", "(句 (名 犬) (動 寝る))"),
        (["(ROOT (A x) (B y))", "(ROOT (A z) (B w))"], "z y", "(ROOT (A z) (B y))"),
        (["( (S (A x) (B y)) )"], "x q", "(TOP (S (A x) (B q)))"),
        (["(N cat)", "(V runs)"], "bat", "(N bat)"),
        (["(NP (NP (NP (N a))))"], "b", "(NP (NP (NP (N b))))"),
        ([("it rains", "(rain (now))"), "(S (N he) (V runs))"], "it rains", "(rain (now))"),
    ],
)
def test_banks_of_other_kinds(trees, sentence, expected):
    assert best(Treebank(trees), sentence) == expected


def test_a_bank_without_words_is_refused():
    with pytest.raises(InputError, match="method paper"):
        Treebank([("it rains", "(rain (now))")]).parse("it snows")


def test_unseen_words_are_tagged_by_shape_and_ending(starter):
    tags = dict(starter.parse("Mary quibbled with Zorbo about some flowerpots .")[0].tree.pos())
    assert (tags["Zorbo"], tags["quibbled"], tags["flowerpots"]) == ("NNP", "VBD", "NNS")


@pytest.mark.parametrize(
    "words", [["he", "said", "that"], ["of"], ["qz"], ["a", "dog", "barks", "."]]
)
def test_the_longest_sentence_gets_a_tree(starter, words):
    words = words * (MAX_WORDS // len(words))
    assert read_tree(best(starter, words)).leaves() == words
    with pytest.raises(LimitError, match="300"):
        starter.parse([*words, "."])


def test_given_tags_are_kept_even_if_the_bank_differs_or_lacks_them(caplog):
    bank = Treebank(LAMPS)
    for pairs in ([("the", "DT"), ("lamp", "JJ"), ("turns", "NN"), ("on", "VBZ")], [("a", "NEW")]):
        assert bank.parse(pairs)[0].tree.pos() == pairs
    assert "no tag NEW" in caplog.text


def test_support_points_at_real_brackets_of_the_bank(starter):
    analysis = starter.parse("My sister said that the old dog slept in the garden.")[0]
    examples = examples_of(starter.forest)
    assert len(analysis.brackets) == len(examples_of(starter.flatten(analysis.tree))[0].brackets)
    for bracket in analysis.brackets:
        assert bracket.support
        for support in bracket.support:
            assert (bracket.label, support.start, support.end) in examples[support.index].brackets
            assert Tree.fromstring(support.piece).label() == bracket.label


def test_results_do_not_depend_on_threads(starter):
    some, sentences = range(0, len(starter), 4), starter.sentences[1:40:4]
    one, two = (
        list(starter.subset(some).parse_many(sentences, workers=w, cache=False)) for w in (1, 2)
    )
    assert one == two


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("He didn’t go.", "He did n't go ."),
        ('Acme(r) said "no"', 'Acme -LRB- r -RRB- said " no "'),
        ("we cannot, l'eau", "we cannot , l'eau"),
        ("it is 3\xa01/4", "it is 3\xa01/4"),
        ("a\xa0ﬁne\u2009ex\xadample\u200b…", "a fine example …"),
        (
            "(see https://a.org/b?c=1, or a.b@c.org).",
            "-LRB- see https://a.org/b?c=1 , or a.b@c.org -RRB- .",
        ),
        ("it costs £5—no more", "it costs £ 5 — no more"),
        ("\ue000 cannot", "\ue000 cannot"),
    ],
)
def test_raw_text_is_tokenized_to_suit_the_bank(text, words):
    bank = Treebank(["(X (A cannot) (B l'eau) (C 3\xa01/4))"])
    assert read_sentence(bank, text).words == tuple(words.split(" "))


def test_words_are_looked_up_as_the_bank_spells_them():
    bank = Treebank(["(X (L -LRB-) (O ``) (N 1\\/2) (C '') (W café))"])
    words = ["(", '"', "1/2", '"', "cafe\u0301"]
    (found,) = bank.parse(words)
    assert (found.confidence, [tag for _, tag in found.tree.pos()]) == (1, list("LONCW"))
    assert found.tree.leaves() == words


def test_words_and_tags_may_hold_slashes():
    sentence = read_sentence(Treebank(["(X (NP/N the) (N cat))"]), "the/NP/N 1/2/N //N", "tagged")
    assert (sentence.words, sentence.tags) == (("the", "1/2", "/"), ("NP/N", "N", "N"))


@pytest.mark.parametrize(
    ("sentence", "options", "message"),
    [
        (" ", {}, "no words"),
        (7, {}, "not int"),
        (["a", ""], {}, "none of them empty"),
        (["a", ("b", "B")], {}, "list of words"),
        ("a/A b", {"form": "tagged"}, "'b' has no tag"),
        ("a", {"top": 0}, "top"),
        ("a", {"method": "best"}, "chart, paper"),
        ("a", {"vectors": "word2vec"}, "Vectors.load"),
        ("a", {"trees": "retrieve"}, "paper only"),
    ],
)
def test_bad_input_is_named(sentence, options, message):
    with pytest.raises(InputError, match=message):
        Treebank(LAMPS).parse(sentence, **options)


def test_a_bad_sentence_of_many_is_numbered():
    with pytest.raises(InputError, match="sentence 2: "):
        list(Treebank(LAMPS).parse_many(["the lamp", ""]))


def test_accuracy_and_calibration_on_held_out_trees(data):
    whole = Treebank.load(data / "treebanks" / "questionbank.train.mrg")
    train, test = whole.subset(range(1000)), whole.subset(range(1000, 1400))
    found = [analyses[0] for analyses in train.parse_many(test.sentences, cache=False)]
    assert score(test, [analysis.tree for analysis in found]).f1 > 91
    right = np.mean([analysis.tree == gold for analysis, gold in zip(found, test, strict=True)])
    assert np.mean([analysis.confidence for analysis in found]) == pytest.approx(right, abs=0.1)
