import json

import naive_vectors as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_space import STEMS, past, toy_space

import lepage
from lepage import InputError, LimitError, Vectors, compare, compare_many, score_questions
from lepage.vectors.hybrid import models, ranker
from lepage.vectors.hybrid.candidates import gather
from lepage.vectors.hybrid.features import features_of
from lepage.vectors.hybrid.relatives import relatives_of
from lepage.vectors.hybrid.spelling import changes_of, spell

TOY = toy_space()
AFTER_K, AFTER_I = (next(stem for stem in STEMS if stem.endswith(end)) for end in "ki")
OTHER = next(stem for stem in STEMS[30:] if stem.endswith("k"))
REGULAR = AFTER_K, past(AFTER_K)
CASES = {
    ("vado", "ixu", "fero"): "tuli",
    (*REGULAR, "fero"): "tuli",
    ("homu", "zena", "rexo"): "dwyn",
    (*REGULAR, AFTER_I): past(AFTER_I),
    (*REGULAR, "wuzok"): "wuzokta",
    (*REGULAR, "wuzi"): "wuzisa",
    ("vado", "ixu", "wuzam"): "wuzamta",
    (AFTER_K, f"qe-{AFTER_K}", AFTER_I): f"qe-{AFTER_I}",
    ("fero", "fero", "vado"): "vado",
    ("fero", "zena", "fero"): "zena",
}


@pytest.mark.parametrize("triple", CASES)
def test_the_hybrid_on_a_language_that_it_was_not_tuned_on(triple):
    assert compare(*triple, TOY).hybrid == CASES[triple]


def test_the_hybrid_in_a_space_of_a_few_words():
    stems = {"man": "woman", "king": "queen", "go": "went", "see": "saw", "walk": "walked"}
    axes, rows = np.eye(8), {}
    for at, (first, second) in enumerate(stems.items()):
        rows |= {first: axes[at], second: axes[at] + axes[6 + (at > 1)]}
    cases = {
        ("man", "woman", "king"): "queen",
        ("man", "king", "woman"): "queen",
        ("go", "went", "see"): "saw",
        ("walk", "walked", "go"): "went",
        ("go", "went", "walk"): "walked",
        ("walk", "walked", "jump"): "jumped",
        ("walk", "walked", "leap"): "leaped",
    }
    found = compare_many(cases, rows | {"leap": axes[5]})
    assert [answers.hybrid for answers in found] == list(cases.values())


def test_the_scale_of_a_space_changes_nothing():
    scaled = Vectors(TOY.words, TOY.matrix * np.linspace(0.01, 50, len(TOY))[:, None])
    assert [answers.hybrid for answers in compare_many(CASES, scaled)] == list(CASES.values())


def test_a_batch_gives_what_single_questions_do(monkeypatch):
    monkeypatch.setattr(ranker, "_CHUNK", 4)
    singles = [compare(*triple, TOY) for triple in CASES]
    assert compare_many(CASES, TOY) == [(one.string, one.vector, one.hybrid) for one in singles]
    assert [one.string for one in singles] == lepage.solve_many(list(CASES))


def test_the_details_of_a_comparison():
    c = OTHER
    found = compare(*REGULAR, c, TOY, top=3)
    assert (found.agree, found.unknown, len(found.vectors)) == (True, (), 3)
    assert (found.strings[0].word, found.strings[0].rank) == (past(c), 1)
    for word, _, equalities in found.vectors:
        assert equalities == lepage.rectangle(*REGULAR, c, word).equalities
    found = compare(*REGULAR, "wuzok", TOY)
    assert (found.vector, found.agree, found.unknown) == (None, False, ("wuzok",))


def test_the_hybrid_answers_in_the_case_of_the_question():
    assert compare("Homu", "Zena", "Rexo", TOY).hybrid == "Dwyn"
    assert compare("VADO", "IXU", "WUZAM", TOY).hybrid == "WUZAMTA"
    cased = Vectors([word.title() for word in TOY.words], TOY.matrix)
    found = compare("homu", "zena", "rexo", cased)
    assert (found.vector, found.hybrid) == ("Dwyn", "dwyn")
    assert score_questions([("homu", "zena", "rexo", "dwyn")], cased).total.right["vector"] == 1


def test_no_answer_and_bad_terms():
    assert compare_many([("aaaa", "b", "c")], TOY) == [(None, None, None)]
    assert compare_many([], TOY) == []
    with pytest.raises(InputError):
        compare("a", "b", ["c"], TOY)
    with pytest.raises(LimitError):
        compare("a", "b", "c" * 1001, TOY)


words = st.text("abİß( )\0\U0001f600", max_size=5)


@settings(max_examples=60)
@given(st.lists(words, min_size=1, max_size=30, unique=True), st.data())
def test_any_words_on_any_small_space(vocabulary, data):
    matrix = np.random.default_rng(len(vocabulary)).integers(-1, 3, (len(vocabulary), 3))
    vectors, word = Vectors(vocabulary, matrix), st.sampled_from(vocabulary) | words
    triples = data.draw(st.lists(st.tuples(word, word, word), min_size=1, max_size=4))
    features = features_of(vectors, gather(vectors, triples, False))
    assert set(features) == set(ranker.fitted().names)
    assert all(np.isfinite(values).all() for values in features.values())
    assert compare_many(triples, vectors)[0].string == compare(*triples[0], vectors).string


@given(st.lists(st.tuples(st.text("ab", max_size=4), st.text("ab", max_size=4)), min_size=1))
def test_pairs_share_a_rule_when_they_make_the_same_change(pairs):
    places = 2 * np.arange(len(pairs))
    found = changes_of(spell([word for pair in pairs for word in pair]), places, places + 1)
    expected = [naive.change(*pair) for pair in pairs]
    assert found.removed.tolist() == [len(removed) for _, removed, _ in expected]
    assert (
        len({*zip(found.rules, expected, strict=True)}) == len({*expected}) == len({*found.rules})
    )


@given(st.sampled_from(TOY.words) | st.text("aiokt", min_size=1, max_size=6), st.booleans())
def test_models_get_their_interpolated_probability(word, backwards):
    relatives = relatives_of(TOY)
    relations = gather(TOY, [(*REGULAR[:: -1 if backwards else 1], word)], False).relations
    pairs = [(TOY.words[x], TOY.words[y]) for x, y in zip(*relatives.pairs[:2], strict=True)]
    own = [pairs[place] for place in relations.models[0]]
    odds = naive.model_odds(own, relations.weights[0], word, models._DEPTH, models._SMOOTHING)
    [chosen], [shares] = models.choose_models(relatives, relations, np.array([0]), [word], 3)
    best = sorted(odds.values(), reverse=True)[:3]
    assert shares[: len(best)].tolist() == pytest.approx(best, 1e-3)
    assert [odds[naive.change(*pairs[at])] for at in chosen[: len(best)]] == pytest.approx(
        best, 1e-3
    )


QUESTIONS = [
    (*REGULAR, OTHER, past(OTHER), "regular"),
    (*REGULAR, "wuzok", "wuzokta", "regular"),
    ("vado", "ixu", "fero", ("unknown", "tuli"), "irregular"),
    ("vado", "ixu", "fero", "zena", "irregular"),
]


def test_a_report_counts_each_outcome():
    report = score_questions(QUESTIONS, TOY)
    regular, irregular = report.categories
    assert (regular.name, regular.questions, regular.covered) == ("regular", 2, 1)
    assert (regular.accuracy("vector"), regular.accuracy("vector", covered=True)) == (0.5, 1)
    assert list(report.total.outcomes.values()) == [1, 1, 1, 1]
    assert [report.total.right[name] for name in ("string", "vector", "hybrid")] == [2, 2, 3]
    assert report.total.right["reversed"] == 2
    assert [example.outcome for example in irregular.examples] == ["vector only", "neither"]
    assert json.loads(json.dumps(report.as_dict()))["total"]["accuracy"]["hybrid"] == 0.75


@pytest.mark.parametrize("method", ["3cosavg", "lrcos"])
def test_several_pairs_come_from_the_category_but_never_the_answer(method):
    asked = [("none", "nothing", stem, past(stem)) for stem in STEMS[:10]]
    assert score_questions(asked, TOY, method).total.right["vector"] == 10
    assert score_questions(asked[:1], TOY, method).total.right["vector"] == 0


def test_english(data):
    vectors = Vectors.load(data / "nltk_data/models/word2vec_sample.zip")
    cases = {
        ("go", "went", "see"): "saw",
        ("man", "king", "woman"): "queen",
        ("walk", "walked", "zorbify"): "zorbified",
        ("good", "better", "blick"): "blicker",
    }
    assert [answers.hybrid for answers in compare_many(cases, vectors)] == list(cases.values())


def test_the_empty_string_is_never_the_answer():
    vectors = lepage.Vectors(["she", "he", "nurse"], [[4, 1, 0], [-4, 1, 0], [2, 3, 1]])
    found = lepage.compare("she", "he", "s", vectors)
    assert found.string == ""
    assert found.hybrid != ""
