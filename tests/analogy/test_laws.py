"""The laws of docs/laws.md."""

import naive
import pytest
from hypothesis import assume, find, given
from hypothesis import strategies as st

from lepage import is_analogy, solutions, solve

terms = st.text("abc", max_size=4)
words = st.text("abdeiklnu-", max_size=9)


def eight_forms(a, b, c, d):
    for w, x, y, z in ((a, b, c, d), (b, a, d, c), (c, d, a, b), (d, c, b, a)):
        yield w, x, y, z
        yield w, y, x, z


def values(*equation, **options):
    return [answer.value for answer in solve(*equation, **options)]


@given(terms, terms, terms, terms)
def test_is_analogy_is_definition_1(a, b, c, d):
    assert is_analogy(a, b, c, d) == naive.is_analogy(a, b, c, d)


@given(words, words)
def test_identity(a, c):
    assert list(solutions(a, a, c)) == values(a, a, c) == values(a, c, a) == [c]


@given(terms, terms, terms)
def test_exchange_of_the_middle_terms(a, b, c):
    assert set(solutions(a, b, c)) == set(solutions(a, c, b))


@given(terms, terms, terms, terms)
def test_the_eight_forms_stand_or_fall_together(a, b, c, other):
    for d in (other, *values(a, b, c, exact=True)):
        assert len({is_analogy(*form) for form in eight_forms(a, b, c, d)}) == 1


@given(words, words, words, st.booleans())
def test_no_outside_material(a, b, c, exact):
    assert set("".join(values(a, b, c, exact=exact))) <= set(a + b + c)


@given(words, words, words)
def test_an_equation_with_an_exact_solution_gets_an_answer(a, b, c):
    assert bool(solve(a, b, c, exact=True)) == bool(solutions(a, b, c))
    assert solve(a, b, c) or not solutions(a, b, c)


def test_transitivity_fails():
    assert is_analogy("the", "ttt", "a", "of")
    assert is_analogy("a", "of", "the", "hhh")
    assert not is_analogy("the", "ttt", "the", "hhh")


def test_the_affix_rule_fails_for_the_definition():
    def fails(parts):
        u, t, v, w = parts
        return not is_analogy(u + t, u + v, w + t, w + v)

    u, t, v, w = find(st.tuples(terms, terms, terms, terms), fails)
    assert not naive.is_analogy(u + t, u + v, w + t, w + v)


@st.composite
def affixed(draw):
    """Two stems and two affixes that share no symbol, before or after the stems."""
    u, w = (draw(st.text(symbols, min_size=1, max_size=6)) for symbols in ("abc", "def"))
    t, v = (draw(st.text(symbols, max_size=4)) for symbols in ("mno", "tuv"))
    assume(t != v)
    return (t + u, v + u, t + w, v + w) if draw(st.booleans()) else (u + t, u + v, w + t, w + v)


@given(affixed())
def test_the_ranked_solver_keeps_the_affix_rule_in_all_eight_forms(analogy):
    for a, b, c, d in eight_forms(*analogy):
        assert values(a, b, c)[0] == d


@pytest.mark.parametrize(
    "analogy",
    [
        "setzen gesetzt lachen gelacht",
        "arsala mursilun aslama muslimun",
        "orang orang-orang burung burung-burung",
        "Balg Bälge Hals Hälse",
    ],
)
def test_the_ranked_solver_keeps_the_eight_forms_of_real_analogies(analogy):
    for a, b, c, d in eight_forms(*analogy.split()):
        assert values(a, b, c)[0] == d


def test_the_order_of_the_middle_terms_breaks_the_ranked_solvers_ties():
    assert values("walk", "walks", "walker")[0] == "walkers"
    assert values("walk", "walker", "walks")[0] == "walkser"
