from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_trees import bracket_counts, selkow
from nltk import Tree

from lepage import InputError, Treebank
from lepage.display.scores import evalb_report
from lepage.syntax.evaluation import folds, parses, split
from lepage.syntax.scoring import MEASURES, PUNCTUATION, score

GOLD = "(S (NP (NP (NNS cats) (POS ')) (NNS toys)) (VP (VBP squeak)) (. .))"
OTHER = "(S (NP (PRP it)) (VP (VBZ turns) (PRT (RP off))))"


@st.composite
def trees_over(draw, start, end):
    if end - start == 1 and draw(st.booleans()):
        return Tree(draw(st.sampled_from("NV,")), [f"w{start}"])
    cuts = sorted(
        draw(st.sets(st.integers(start, end), min_size=min(end - start, 2))) | {start, end}
    )
    children = [draw(trees_over(*edges)) for edges in pairwise(cuts)]
    return Tree(draw(st.sampled_from("AB")), children)


@settings(max_examples=150)
@given(
    st.lists(
        st.integers(1, 7).flatmap(lambda n: st.tuples(*[trees_over(0, n)] * 2)),
        min_size=1,
        max_size=3,
    )
)
def test_counts_equal_the_definitions(pairs):
    result = score(*map(list, zip(*pairs, strict=True)))
    assert result.counts.tolist() == [
        [len(gold.leaves()), 1, *bracket_counts(gold, test, PUNCTUATION), selkow([gold], [test])]
        for gold, test in pairs
    ]


def test_the_report_is_that_of_evalb_but_for_the_sentence_that_it_drops(data):
    result = score(
        data / "treebanks" / "penn.test.mrg", data / "scoring" / "penn.test.berkeley.mrg"
    )
    theirs = (data / "scoring" / "penn.test.berkeley.evalb.txt").read_text().splitlines()
    ours = list(evalb_report(result))
    assert [n - 2 for n in range(233) if ours[n] != theirs[n]] == [204]
    assert result.column("matched")[203] == 16
    kept = type(result)(result.counts[[n for n in range(230) if n != 203]])
    summary = "\n".join(evalb_report(kept)).splitlines()[232:]
    assert [line for line in summary if not line.startswith("Number")] == [
        line for line in theirs[233:] if not line.startswith("Number")
    ]


@pytest.mark.parametrize("failure", ["(())", "()", "(TOP)", "(ROOT ())", None])
def test_a_failed_parse_counts_and_later_lines_stay_aligned(failure):
    result = score([GOLD, OTHER], [failure, OTHER])
    assert (result.coverage, result.exact_match, result.precision, result.recall) == (
        50,
        50,
        100,
        50,
    )
    assert result.column("matched").tolist() == [0, 4]
    assert (result.no_crossing, result.node_distance) == (100, 0)


def test_nothing_parsed():
    assert set(score([GOLD], [None]).measures().values()) == {0}


def test_an_apostrophe_tagged_as_a_quote_is_scored():
    result = score([GOLD], [GOLD.replace("POS", "''")])
    assert (result.f1, result.tag_accuracy, result.node_distance) == (100, 75, 1)


@pytest.mark.parametrize(
    "same",
    [
        OTHER.replace("(NP", "(NP-SBJ-1").replace("(VP", "(NP (-NONE- *)) (VP=2"),
        f"(ROOT {OTHER})",
        f"( {OTHER} )",
        OTHER.replace("PRT", "ADVP"),
        OTHER.replace("turns", "UNK"),
    ],
)
def test_what_does_not_count_on_either_side(same):
    assert score([OTHER], [same]).f1 == score([same], [OTHER]).f1 == 100
    assert score(Treebank([same], strip=False), [OTHER]).f1 == 100


def test_a_wrapper_over_several_children_is_no_bracket():
    assert score([f"(ROOT {OTHER} (X x))"], [f"( {OTHER} (X x))"]).column("gold").tolist() == [4]


def test_other_punctuation_and_labels():
    gold, test = ["(S (NP (N a)) (PU !))"], ["(S (NP (N a) (PU !)))"]
    assert (score(gold, test).f1, score(gold, test, punctuation=["PU"]).f1) == (50, 100)
    assert score([OTHER], [OTHER.replace("PRT", "ADVP")], same_labels={}).f1 == 75


def test_in_trees_without_tags_every_node_is_a_bracket():
    assert score(["(S (NP Ada Byron) (VP wrote))"], ["(S (NP Ada Byron) (NP wrote))"]).column(
        "matched"
    ).tolist() == [2]


@pytest.mark.parametrize(
    ("gold", "test", "message"),
    [
        ([GOLD, OTHER], [GOLD], "2 gold trees but 1 parses"),
        ([GOLD, OTHER], [OTHER, GOLD], "tree 1 has 3 words, but its gold tree"),
        ([OTHER], ["(S (A a) (B b) (C c))"], "tree 1 has other words"),
        (["(())"], [GOLD], "the gold tree has no words"),
        ([], [], "no gold trees"),
    ],
)
def test_sides_that_do_not_line_up_are_refused(gold, test, message):
    with pytest.raises(InputError, match=message):
        score(gold, test)


def test_the_bootstrap_finds_the_interval_of_a_proportion():
    result = score([OTHER] * 400, [OTHER, None] * 200)
    intervals = result.intervals(2000)
    assert intervals["coverage"] == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.5)
    assert result.intervals(20) == result.intervals(20) != result.intervals(20, seed=1)
    assert all(intervals[m][0] <= getattr(result, m) <= intervals[m][1] for m in MEASURES)


@pytest.mark.parametrize("seed", [None, 3])
def test_folds_test_every_tree_once_and_never_on_a_sentence_learnt(seed):
    bank = Treebank([f"(S (N w{n % 9}))" for n in range(12)])
    divisions = list(folds(bank, 5, seed=seed))
    assert sorted(s for _, test in divisions for s in test.sentences) == sorted(bank.sentences)
    for train, test in [*divisions, split(bank, 0.25, seed=seed)]:
        assert set(train.sentences) == set(bank.sentences) - set(test.sentences)


def test_banks_that_cannot_be_divided():
    with pytest.raises(InputError, match="3 folds"):
        folds(Treebank([GOLD, OTHER]), 3)
    with pytest.raises(InputError, match="distinct sentences"):
        split(Treebank([GOLD, GOLD]))


def test_parses_stay_aligned_past_a_sentence_that_is_too_long(caplog):
    test = Treebank([Tree("S", [Tree("N", ["a"])] * 301), OTHER])
    found = list(parses(Treebank([GOLD, OTHER]), test, cache=False))
    assert found == [None, test[1]]
    assert "1 of the 2 test sentences are in the bank" in caplog.text
