from itertools import islice

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lepage import BudgetError, InputError, LimitError, Weights, solutions

terms = st.text("abc", max_size=3) | st.text("ab", max_size=4)
HARD = (
    "the quick brown fox jumps over",
    "a lazy dog sleeps all day long",
    "pack my box with five jugs",
)


def agrees(found, expected):
    listed = list(found)
    assert sorted(listed) == sorted(expected)
    assert found.count() == len(expected)
    assert all(d in found for d in expected)
    assert bool(found) == bool(expected)


@settings(max_examples=200)
@given(terms, terms, terms)
def test_equals_brute_force(a, b, c):
    agrees(solutions(a, b, c), naive.solutions(a, b, c))


@given(terms, terms, terms, st.sampled_from([(1, 2, 2), (2, 3, 3), (2, 1, 1), (3, 4, 2)]))
def test_equals_brute_force_under_weights(a, b, c, costs):
    gap, replace, near = costs

    def price(x, y):
        return 0 if x == y else near if {x, y} == {"a", "b"} else replace if x and y else gap

    weights = Weights(gap, gap, replace, {("a", "b"): near})
    agrees(solutions(a, b, c, weights=weights), naive.solutions(a, b, c, price))


def test_the_papers_53():
    found = solutions("a", "the", "of")
    assert found.count() == len(set(found)) == 53
    assert {"ttt", "hhh", "eee"} <= set(found)
    assert "zzz" not in found, "it meets the equalities, but with outside material"
    assert None not in found


def test_iterators_are_independent_and_repeatable():
    found = solutions("setzen", "gesetzt", "lachen")
    first, second = iter(found), iter(found)
    head = list(islice(first, 7))
    assert found.count() == 255
    assert list(second) == head + list(first) == list(solutions("setzen", "gesetzt", "lachen"))


def test_sequences_come_back_as_they_went_in():
    assert list(solutions(("it", "is"), ("it", "was"), ("he", "is"))) == [("he", "was")]


def test_counts_past_64_bits():
    assert solutions("wxyz", "b" * 70, "c" * 70).count() > 2**64


def test_the_budget_stops_a_count_and_never_shortens_it():
    found = solutions(*HARD, budget=3_000_000)
    for _ in range(2):
        with pytest.raises(BudgetError, match="3,000,000 steps"):
            found.count()


def test_iteration_is_lazy():
    assert all(naive.is_analogy(*HARD, d) for d in islice(solutions(*HARD), 3))


def test_refusals():
    with pytest.raises(LimitError, match="limit is 1,000"):
        solutions("a" * 1001, "b", "c")
    with pytest.raises(InputError, match="use solve for trees"):
        solutions("(S a)", "(S b)", "(S c)")
