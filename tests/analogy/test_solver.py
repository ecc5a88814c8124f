from itertools import count, islice
from pathlib import Path

import naive
import numba
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from nltk import Tree

import lepage
from lepage import InputError, LimitError, solve, solve_many, solve_stream
from lepage.analogy import plans
from lepage.analogy.batch import CHUNK
from lepage.analogy.prices import PRICES
from lepage.analogy.search import MARGIN, MAX_PIECES, new_scratch, search, take_cheapest
from lepage.analogy.sounds import CODE_POINT_SOUNDS
from lepage.metric.terms import code_points, text_of

words = st.text("abeikt-", max_size=7)
triples = st.tuples(words, words, words)

PAPER = [
    ("oratorem orator honorem honor", "exact", 3),
    ("setzen setzte lachen lachte", "exact", 1),
    ("réaction réactionnaire répression répressionnaire", "exact", 2),
    ("éteindrai éteindre viendrai viendre", "exact", 1),
    ("mathematics mathematical physics physical", "exact", 1),
    ("arsala mursilun aslama muslimun", "exact", 80),
    ("Balg Bälge Hals Hälse", "exact", 1),
    ("setzen gesetzt lachen gelacht", "proportional", 255),
    ("orang orang-orang burung burung-burung", "proportional", 25),
]
TEXTBOOK = Path(__file__).parents[2] / "experiments" / "textbook.tsv"


@pytest.mark.parametrize(("analogy", "kind", "number"), PAPER)
def test_the_papers_examples(analogy, kind, number):
    *equation, d = analogy.split()
    best = solve(*equation)[0]
    assert (best.value, best.kind) == (d, kind)
    assert lepage.solutions(*equation).count() == number
    exact = solve(*equation, top=300, exact=True)
    assert (exact[0].value == d) == (kind == "exact")
    assert len({answer.value for answer in exact}) == len(exact) == number


def test_each_pattern_of_the_textbook():
    lines = TEXTBOOK.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    assert solve_many(row[:3] for row in rows) == [row[3] for row in rows]


@pytest.mark.parametrize(
    ("equation", "value", "kind"),
    [
        (("parler", "parlons", "finir"), "finons", "approximate"),
        (("susulat", "sulat", "babasa"), "basa", "proportional"),
        (("", "s", "cat"), "cats", "proportional"),
        (("Balg", "Ba\u0308lge", "Hals"), "Hälse", "exact"),
        (("nehmen zu", "nehmt zu", "sehen an"), "seht an", "proportional"),
        ((b"walk", b"walked", b"jump"), b"jumped", "exact"),
        (((1, 2), (1, 3), (4, 2)), (4, 3), "exact"),
        (
            (["it", "is", "on"], ["is", "it", "on"], ["he", "is", "off"]),
            ["is", "he", "off"],
            "exact",
        ),
        (("(S (A a))", "(S (A b))", "(T (A a))"), "(T (A b))", "exact"),
        ((Tree("S", ["a"]), Tree("S", ["b"]), Tree("T", ["a"])), Tree("T", ["b"]), "exact"),
    ],
)
def test_first_answers(equation, value, kind):
    best = solve(*equation)[0]
    assert (best.value, type(best.value), best.kind) == (value, type(value), kind)
    assert solve_many([equation]) == [value]


@pytest.mark.parametrize("split", [str.split, str])
def test_a_change_inside_a_sentence_goes_where_its_neighbours_are(split):
    a, b = "the cat sat on the mat by the door", "the cat sat on the red mat by the door"
    c, d = "at night a dog lay on the mat by the fire and slept", "on the red mat by the fire"
    best = solve(split(a), split(b), split(c))[0].value
    assert best == split(f"at night a dog lay {d} and slept")


def test_definition_1_answers_where_nothing_else_applies():
    answers = solve("a", "the", "of", top=100)
    assert {answer.value for answer in answers} == set(lepage.solutions("a", "the", "of"))
    assert {answer.kind for answer in answers} == {"exact"}
    assert solve("aaaa", "b", "c") == []


@pytest.mark.parametrize("place", range(4))
def test_the_unknown_in_any_position(place):
    analogy = ["setzen", "gesetzt", "lachen", "gelacht"]
    best = solve(*analogy[:place], *analogy[place + 1 :], unknown="abcd"[place])[0]
    assert best.value == analogy[place]
    assert best.distances == lepage.rectangle(*analogy)
    assert ["".join(row) for row in zip(*best.pieces, strict=True)] == analogy


@numba.njit
def searched(a, b, c, top, sounds, prices, scratch, plan, out):
    last, limit = search(a, b, c, top, sounds, prices, scratch)
    end = 0
    plans.begin(plan, False)
    while take_cheapest(a, b, c, last, limit, scratch, plan):
        end = plans.spell(plan, b, c, out, end) + 1
        plans.begin(plan, False)
    return out[:end]


@settings(max_examples=300)
@given(*[st.text("abik", max_size=6)] * 3, st.sampled_from([1, 3]))
def test_the_search_equals_exhaustive_enumeration(a, b, c, top):
    assume(a != b)
    room = new_scratch(), np.empty((MAX_PIECES + 1, 6), np.int64), np.zeros(200, np.int32)
    out = searched(*map(code_points, (a, b, c)), top, CODE_POINT_SOUNDS, PRICES, *room)
    prices = naive.priced_candidates(a, b, c)
    expected = [p for p in sorted(prices.values())[:top] if p <= min(prices.values()) + MARGIN]
    assert [prices[text] for text in text_of(out).split("\0")[:-1]] == expected


@settings(max_examples=300)
@given(triples)
def test_kinds_distances_and_pieces_are_true(equation):
    a, b, c = equation
    answers = solve(a, b, c)
    assert len({answer.value for answer in answers}) == len(answers) <= 5
    for answer in answers:
        d = answer.value
        pairs = (a, b), (c, d), (a, c), (b, d), (b, c), (a, d)
        assert list(answer.distances) == [naive.levenshtein(*pair) for pair in pairs]
        assert (answer.kind == "exact") == naive.is_analogy(a, b, c, d)
        if answer.kind == "approximate":
            assert not naive.swaps(a, b, c, d)
        if answer.pieces:
            assert ["".join(row) for row in zip(*answer.pieces, strict=True)] == [a, b, c, d]


@given(*[st.text("abcdef", max_size=6).filter(lambda t: len(set(t)) == len(t))] * 3)
def test_without_repeated_symbols_proportional_means_pieces_that_swap(a, b, c):
    for answer in solve(a, b, c):
        if answer.kind != "exact":
            assert (answer.kind == "proportional") == bool(naive.swaps(a, b, c, answer.value))


@given(st.lists(triples, max_size=8), st.booleans(), st.sampled_from([None, (1, 1, 2)]))
def test_solve_many_equals_solve(batch, exact, weights):
    expected = [solve(*equation, exact=exact, weights=weights) for equation in batch]
    firsts = [answers[0].value if answers else None for answers in expected]
    assert solve_many(batch, exact=exact, weights=weights) == firsts
    as_lists = solve_many([[*map(list, triple)] for triple in batch], exact=exact, weights=weights)
    assert [None if value is None else "".join(value) for value in as_lists] == firsts


@pytest.mark.parametrize("workers", [1, 2])
def test_batches_keep_their_order_across_chunks(workers):
    odd = [("a\0", "a\0s", "b\1"), ("aaaa", "b", "c"), ("(s", "(s)", "\ud800")]
    batch = [("walk", "walked", f"v{n}") for n in range(2 * CHUNK)] + odd
    expected = [f"v{n}ed" for n in range(2 * CHUNK)] + ["b\1s", None, "\ud800)"]
    assert solve_many(iter(batch), workers=workers) == expected


def test_a_stream_may_be_endless():
    stream = solve_stream(("walk", "walked", f"v{n}") for n in count())
    assert list(islice(stream, 2)) == ["v0ed", "v1ed"]


@pytest.mark.parametrize(
    "bad",
    [
        "abc",
        ("a", "b"),
        ("a", "b", "c", "d"),
        ("a", "b", None),
        None,
        ([[]], [], []),
        ("a" * 1001, "b", "c"),
    ],
)
def test_a_bad_triple_is_named(bad):
    with pytest.raises(lepage.LepageError, match=r"triples\[1\]"):
        solve_many([("a", "b", "c"), bad])


def test_terms_at_the_limit():
    chance = np.random.default_rng(0)
    u, w = ("".join(chance.choice(list("abcdefghik "), 996)) for _ in range(2))
    assert solve(u + "en", "ge" + u + "t", w + "en")[0].value == "ge" + w + "t"
    with pytest.raises(LimitError, match="1,001 symbols"):
        solve("a" * 1001, "b", "c")


def test_bad_options():
    with pytest.raises(InputError, match="top"):
        solve("a", "b", "c", top=0)
    with pytest.raises(InputError, match="unknown"):
        solve("a", "b", "c", unknown="x")


@pytest.mark.parametrize(("style", "least"), [("formal", 0.987), ("raw", 0.495)])
def test_accuracy_on_real_inflection(data, style, least):
    paths = (data / "equations").glob(f"*.{style}.tsv")
    rows = [line.split("\t") for path in paths for line in path.read_text("utf-8").splitlines()]
    answers = solve_many(row[:3] for row in rows)
    assert np.mean([answer == row[3] for answer, row in zip(answers, rows, strict=True)]) >= least
