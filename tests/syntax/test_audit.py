import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive_chart import chart_examples

from experiments.corruption import corrupt
from lepage import InputError, Treebank
from lepage.metric.brackets import write_tree
from lepage.syntax.audit.disputes import Precedents, disputes, labels_of
from lepage.syntax.chart.examples import examples_of, forest_of

CLEAN = [
    f"(S (NP (DT the) (NN {noun})) (VP (VBZ {verb}) (NP (DT a) (NN {thing}))))"
    for noun in ("cat", "dog", "hen")
    for verb in ("sees", "wants")
    for thing in ("fish", "worm")
]
RIGHT = "(S (NP (DT the) (NN cat)) (VP (VBZ eats) (NP (DT a) (NN fish))))"
WRONG = RIGHT.replace("(NP (DT a)", "(PP (DT a)")

rivals = st.integers(1, 6).flatmap(lambda size: st.tuples(*[chart_examples(size=size)] * 2))


@given(rivals)
def test_disputes_are_trees_that_share_out_the_differences(pair):
    given_tree, other = pair[0], pair[1]._replace(words=pair[0].words)
    found = disputes(given_tree, other)
    old, new = labels_of(given_tree), labels_of(other)
    places = sorted(place for dispute in found for place in dispute.places)
    assert places == sorted(place for place in old | new if old.get(place) != new.get(place))
    for dispute in found:
        assert examples_of(forest_of(dispute.proposed)) == [dispute.proposed]
        assert all(labels_of(dispute.proposed).get(p) == new.get(p) for p in dispute.places)


@given(rivals, st.lists(chart_examples(), max_size=6), st.integers(0, 1))
def test_the_index_of_word_strings_equals_a_scan(pair, others, context):
    rival = pair[1]._replace(words=pair[0].words)
    bank = [pair[0], rival, *others]

    def seen(tree, start, dispute):
        shift, end = start - dispute.start, start + dispute.end - dispute.start
        words = ("", *tree.words, "")[start + 1 - context : end + 1 + context]
        return words, [labels_of(tree).get((s + shift, e + shift)) for s, e in dispute.places]

    for dispute in disputes(pair[0], rival):
        expected = tuple(
            [
                (index, start)
                for index, tree in enumerate(bank)
                for start in range(len(tree.words))
                if (index, start) != (0, dispute.start)
                and seen(tree, start, dispute) == seen(side, dispute.start, dispute)
            ]
            for side in dispute[:2]
        )
        assert Precedents(bank).same_words(0, dispute, context) == expected


def test_a_consistent_bank_has_no_suspects():
    assert Treebank(CLEAN).audit() == []


def test_a_wrong_label_is_found_mended_and_shown():
    bank = Treebank([*CLEAN, WRONG])
    (suspect,) = bank.audit()
    assert (suspect.index, suspect.start, suspect.end) == (12, 3, 5)
    assert (write_tree(suspect.tree), write_tree(suspect.proposed)) == (WRONG, RIGHT)
    assert (suspect.as_given, suspect.as_proposed) == (0, 6)
    for conflict in suspect.conflicts:
        assert bank.sentences[conflict.index][conflict.start : conflict.end] == ("a", "fish")
    assert write_tree(bank[12]) == WRONG


def test_new_words_are_judged_by_like_brackets_of_other_trees():
    suspect = Treebank([*CLEAN, WRONG.replace("fish", "bone")]).audit()[0]
    assert (suspect.index, suspect.as_proposed) == (12, 0)
    assert {conflict.piece for conflict in suspect.conflicts} == {"(NP (DT a) NN)"}
    assert 12 not in [conflict.index for conflict in suspect.conflicts]


def test_two_trees_of_one_sentence_are_reported():
    assert {s.index for s in Treebank([*CLEAN, "(X (A p) (B q))", "(Y (A p) (B q))"]).audit()} >= {
        12,
        13,
    }


def test_planted_errors_come_first():
    clean = examples_of(Treebank.load("starter").forest)
    trees, planted = corrupt(clean, 0.04, seed=0)
    suspects = Treebank([forest_of(tree).trees()[0] for tree in trees]).audit(10)
    assert sum(suspect.index in planted for suspect in suspects) >= 7
    assert [s.suspicion for s in suspects] == sorted((s.suspicion for s in suspects), reverse=True)


def test_one_tree_cannot_be_audited():
    with pytest.raises(InputError, match="at least two"):
        Treebank(CLEAN[:1]).audit()


def test_a_tree_past_the_limit_is_named(caplog):
    assert Treebank([*CLEAN, f"(S {'(NN cat) ' * 301})"]).audit() == []
    assert "not audited: 1 (the first: tree 13)" in caplog.text


def test_the_command_in_its_three_formats(cli, tmp_path):
    path = tmp_path / "bank.mrg"
    path.write_text("\n".join([*CLEAN, WRONG]))
    cells = cli("audit", path).stdout.rstrip("\n").split("\t")
    assert cells[:2] == ["13", f"{path}, line 13"]
    assert cells[3:] == ["(PP (DT a) (NN fish))", "(NP (DT a) (NN fish))", "1,3,5", RIGHT]
    report = json.loads(cli("audit", path, "--json").stdout)
    assert (report["proposed"], report["conflicts"][0]["sentence"]) == (
        RIGHT,
        "the cat sees a fish",
    )
    assert "tree 1: the cat sees [a fish]" in cli("audit", path, "--explain").stdout
