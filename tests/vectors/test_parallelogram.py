import pickle

import naive_vectors as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_space import STEMS, past, toy_space

from lepage import InputError, LimitError, Vectors, read_questions
from lepage.cli.compare import METHODS
from lepage.vectors import search
from lepage.vectors.methods import ONE_PAIR, SEVERAL_PAIRS
from lepage.vectors.solving import pose
from lepage.vectors.space import MAX_TOP


def random_space(seed, size, dimension=6):
    draw = np.random.default_rng(seed)
    matrix = draw.normal(size=(size, dimension)) * draw.uniform(0.2, 3, (size, 1))
    matrix[-1] = 0
    return Vectors([f"w{row}" for row in range(size)], matrix)


@settings(max_examples=40)
@given(
    st.integers(0, 999),
    st.sampled_from([4, 9, 300, 520]),
    st.sampled_from(list(ONE_PAIR)),
    st.booleans(),
)
def test_rankings_and_ranks_follow_the_formulas(seed, size, method, exclude):
    vectors = random_space(seed, size)
    exclude = exclude or method == "ignore-a"  # which scores b and c alike
    expected = naive.ranking(method, vectors.matrix, (2, 0, 1), exclude)[:7]
    found = vectors.solve("w2", "w0", "w1", method, 7, exclude=exclude)
    assert [word for word, _ in found] == [f"w{row}" for _, row in expected]
    assert [score for _, score in found] == pytest.approx([s for s, _ in expected], 1e-3, 1e-4)
    posed = pose(vectors, "w2", "w0", "w1", method, exclude, False)
    ranks = posed.ranks([row for _, row in expected] + [size - 1, -1])
    assert ranks == [*range(1, len(expected) + 1), None, None]


@pytest.mark.parametrize("most_probes", [2048, 9])
@pytest.mark.parametrize("method", ONE_PAIR)
def test_a_batch_gives_what_single_questions_do(method, most_probes, monkeypatch):
    monkeypatch.setattr(search, "_MOST_PROBES", most_probes)
    monkeypatch.setattr(search, "_TILE_CELLS", 1000)
    vectors, draw = random_space(1, 700), np.random.default_rng(2)
    triples = [[f"w{row}" for row in draw.choice(12, 3, replace=False)] for _ in range(40)]
    expected = [vectors.solve(*triple, method)[0].word for triple in triples]
    assert vectors.solve_many([("w0", "none", "w1"), *triples], method) == [None, *expected]


def test_several_pairs():
    vectors, firsts = toy_space(), STEMS[:12]
    seconds = [past(stem) for stem in firsts]
    for method in SEVERAL_PAIRS:
        found = vectors.solve([*firsts, "unknown"], [*seconds, "fero"], "fero", method, 1000)
        assert found[0].word == "tuli"
        assert not {word for word, _ in found} & {*firsts, *seconds, "fero"}
    a, b = (vectors.unit(vectors.rows(words)).mean(axis=0) for words in (firsts, seconds))
    expected = naive.cosine(b - a + naive.unit(vectors["fero"]), vectors["tuli"])
    assert vectors.solve(firsts, seconds, "fero", "3cosavg")[0].score == pytest.approx(
        expected, 1e-4
    )
    triples = [*zip(firsts, seconds, STEMS[20:], strict=False), ("a", "b", "c")]
    assert vectors.solve_many(triples, "3CosAvg") == vectors.solve_many(triples)


def test_exact_case_first_then_folded():
    vectors = Vectors(["Apple", "apple", "Paris", "PARIS", "rome", "é"], np.eye(6))
    words = "Apple", "apple", "APPLE", "paris", "PARIS", "Rome", "e\u0301", "pear"
    assert [vectors.find(word) for word in words] == [0, 1, 1, 2, 3, 4, 5, None]
    assert vectors.rows(words, exact_case=True).tolist() == [0, 1, -1, -1, 3, -1, 5, -1]


def test_nearest():
    vectors = random_space(3, 600)
    expected = [row for _, row in naive.ranking("only-b", vectors.matrix, (5, 5, 5))[:3]]
    assert vectors.nearest_rows([5, 6], 3)[0][0].tolist() == expected
    assert [word for word, _ in vectors.nearest("w5", 3)] == [f"w{row}" for row in expected]
    assert vectors.nearest(vectors["w5"] * 2, 1) == [("w5", pytest.approx(1))]


def test_vectors_travel_to_other_processes():
    vectors = random_space(0, 5)
    assert pickle.loads(pickle.dumps(vectors)).nearest("w0") == vectors.nearest("w0")


def test_the_command_knows_every_method():
    assert set(METHODS) == {*ONE_PAIR, *SEVERAL_PAIRS}


@pytest.mark.parametrize(
    "call",
    [
        lambda v: v.solve_many([("w0", "w1")]),
        lambda v: v.solve_many(("abc", "def", "ghi")),
        lambda v: v.solve_many([("w0", "w1", 2)]),
        lambda v: v.solve_many([("w0", "w1", ["w2"])]),
        lambda v: v.solve_many([], "cosine"),
        lambda v: v.solve(["w0", "w1"], ["w2", "w3"], "w0"),
        lambda v: v.solve(["w0", "w1"], "w2", "w0", "3cosavg"),
        lambda v: v.solve("w0", "w1", "w2", top=0),
        lambda v: v.nearest("none"),
        lambda v: v.nearest([1, 2]),
    ],
)
def test_bad_calls(call):
    with pytest.raises(InputError):
        call(random_space(0, 5))


def test_nothing_and_too_much():
    vectors = random_space(0, 5)
    assert [vectors.solve_many([], method) for method in METHODS] == [[]] * len(METHODS)
    with pytest.raises(LimitError):
        vectors.nearest("w0", MAX_TOP + 1)


def test_google_questions_as_gensim_scores_them(data):
    vectors = Vectors.load(data / "nltk_data/models/word2vec_sample.zip")
    known = set(vectors.words)
    questions = read_questions(data / "word-tests/questions-words.txt")
    covered = [q for q in questions if known >= {*q[:3], *q.answers}]
    answers = vectors.solve_many([q[:3] for q in covered])
    right = sum(answer in q.answers for answer, q in zip(answers, covered, strict=True))
    assert (right, len(covered)) == (8528, 11175)
