import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from naive_paper import make_rectangle, selkow, zhang_shasha
from naive_trees import any_trees, chain, tagged_trees
from nltk import Tree

import lepage
from lepage.metric.brackets import read_tree, write_tree

small = any_trees(max_leaves=4)


def values(*terms, **options):
    return [found.value for found in lepage.solve(*terms, **options)]


def material(*trees):
    labels = {("label", node.label()) for tree in trees for node in tree.subtrees()}
    return labels | {("word", word) for tree in trees for word in tree.leaves()}


CASES = {
    "insertion": "(NP (N cat)) | (NP (A old) (N cat)) | (NP (N dog)) | (NP (A old) (N dog))",
    "deletion": "(NP (D) (A) (N)) | (NP (D) (N)) | (NP (D) (A) (N) (PP)) | (NP (D) (N) (PP))",
    "relabelling": "(S (N a) (VBZ)) | (S (N a) (VBD)) | (S (N b) (VBZ)) | (S (N b) (VBD))",
    "wrapping": "(S (N a) (VP (V go))) | (S (N a) (VP (MD will) (VP (V go))))"
    "| (S (N b) (VP (V go) (P up))) | (S (N b) (VP (MD will) (VP (V go) (P up))))",
    "unwrapping": "(NP (NP (D) (N)) (PP (P))) | (NP (D) (N)) | (NP (NP (D) (A) (N)) (PP (P)))"
    "| (NP (D) (A) (N))",
    "inversion": "(S (NP he) (VP (V is) (A tall))) | (SQ (V is) (NP he) (A tall))"
    "| (S (NP the cat) (VP (V was) (A fat))) | (SQ (V was) (NP the cat) (A fat))",
    "passive": "(S (NP Al) (VP hit (NP Bo))) | (S (NP Bo) (VP was hit (PP by (NP Al))))"
    "| (S (NP a car) (VP hit (NP it))) | (S (NP it) (VP was hit (PP by (NP a car))))",
    "the paper's figure": "(S (NP the signal) (VP is off)) | (S (NP the green signal) (VP is on))"
    "| (S (NP the lamp) (VP turns on)) | (S (NP the green lamp) (VP turns off))",
    "a circumfix": "(W s e t z e n) | (W g e s e t z t) | (W l a c h e n) | (W g e l a c h t)",
}


@pytest.mark.parametrize("case", CASES)
def test_the_expected_tree_comes_first(case):
    a, b, c, d = (term.strip() for term in CASES[case].split("|"))
    assert values(a, b, c)[0] == values(a, c, b)[0] == d
    assert values(*map(read_tree, (a, b, c)))[0] == read_tree(d)


def test_each_kind():
    def kind(*terms):
        return lepage.solve(*terms)[0].kind

    assert kind("(S a)", "(S a b)", "(S c)") == "exact"
    assert kind("(NP n)", "(NP a n)", "(NP a n)") == "proportional"
    assert kind("(V walks)", "(V walked)", "(V talks)") == "approximate"
    assert values("(NP n)", "(NP a n)", "(NP a n)", exact=True) == ["(NP n)"]
    assert values("(V walks)", "(V walked)", "(V talks)", exact=True) == ["(V)"]


def test_forests_come_back_as_forests():
    a, b, c = ([Tree(label, []) for label in labels] for labels in ("x", "xy", "z"))
    assert values(a, b, c)[0] == [Tree("z", []), Tree("y", [])]
    assert values("(a x) (b y)", "(a x)", "(c z) (b y)")[0] == "(c z)"


def test_weights_decide_the_kind():
    terms = "(S a)", "(S b)", "(S b)"
    best = lepage.solve(*terms, weights=(2, 2, 3), exact=True)[0]
    assert (best.value, best.distances.ab) == ("(S a)", 3)


@given(any_trees(), any_trees())
def test_equal_terms_leave_one_solution(a, c):
    assert values(a, a, c) == values(a, c, a) == [c]


@given(small, small)
def test_a_change_made_twice_can_be_taken_back(a, b):
    assert a in values(a, b, b, exact=True, top=50)


@given(small, small, small, st.sampled_from(["selkow", "zhang-shasha"]))
def test_answers_are_distinct_trees_of_the_given_material_rightly_labelled(a, b, c, metric):
    distance = selkow if metric == "selkow" else zhang_shasha
    found = lepage.solve(a, b, c, metric=metric)
    assert 0 < len(found) == len({write_tree(answer.value) for answer in found}) <= 5
    for answer in found:
        d = answer.value
        assert material(d) <= material(a, b, c)
        pairs = (a, b), (c, d), (a, c), (b, d), (b, c), (a, d)
        assert answer.distances == tuple(distance(*pair) for pair in pairs)
        assert (answer.kind == "exact") == make_rectangle((a, b, c, d), distance)


@given(small, small, small)
def test_exact_keeps_to_the_definition(a, b, c):
    for d in values(a, b, c, exact=True):
        assert make_rectangle((a, b, c, d), selkow)
        assert material(d) <= material(a, b, c)


@given(small, small, small)
def test_the_middle_terms_can_be_exchanged(a, b, c):
    assert sorted(map(write_tree, values(a, b, c, top=200))) == sorted(
        map(write_tree, values(a, c, b, top=200))
    )


@given(*[tagged_trees(max_leaves=3)] * 4)
def test_changes_in_two_places_combine(subject, other_subject, predicate, other_predicate):
    assume(subject != other_subject and predicate != other_predicate)

    def clause(left, right):
        return Tree("C", [Tree("L", [left]), Tree("R", [right])])

    found = lepage.solve(
        clause(subject, predicate),
        clause(subject, other_predicate),
        clause(other_subject, predicate),
    )
    (answer,) = (one for one in found if one.value == clause(other_subject, other_predicate))
    assert answer.kind != "approximate"


def test_the_deepest_trees_are_solved_and_deeper_ones_refused():
    a, b, c, d = (write_tree(chain(199)).replace("end", end) for end in ("x", "x y", "z", "z y"))
    assert values(a, b, c, top=1) == [d]
    with pytest.raises(lepage.LimitError, match="200 levels"):
        lepage.solve(chain(5000), chain(2), chain(3))


def test_unrelated_giants_are_refused():
    terms = [Tree("S", [f"{name}{n}" for n in range(300)]) for name in "abc"]
    with pytest.raises(lepage.BudgetError, match="parts in which they differ"):
        lepage.solve(*terms)
