import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive_trees import any_trees, chain
from nltk import Tree

from lepage import InputError, LimitError
from lepage.metric import brackets
from lepage.metric.brackets import is_bracket_text, read_tree, scan, write_tree
from lepage.metric.forests import MAX_DEPTH, MAX_NODES, Forest


@given(any_trees())
def test_reading_and_writing_agree_with_nltk(tree):
    assert read_tree(tree.pformat(margin=10)) == tree
    assert Tree.fromstring(write_tree(tree)) == tree


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.text(min_size=1))
def test_any_words_read_back_as_as_many_words(words, label):
    text = write_tree(Tree("S", [Tree("X" + label, [word]) for word in words]))
    assert "\n" not in text
    assert [len(tag) for tag in read_tree(text)] == [1] * len(words)


def test_a_final_backslash_does_not_hide_the_bracket_from_nltk():
    tree = Tree("SYM", ["\\"])
    assert Tree.fromstring(write_tree(tree)) == read_tree(write_tree(tree)) == tree


@given(st.text("() ab\n", max_size=12))
def test_text_is_a_tree_exactly_when_nltk_reads_it(text):
    try:
        expected = Tree.fromstring(text)
    except ValueError:
        with pytest.raises(InputError):
            read_tree(text)
    else:
        assert is_bracket_text(text)
        assert read_tree(text) == expected


@pytest.mark.parametrize("text", ["", "cat", "(re)write", "(a b) c", "(a (b)", "(a))("])
def test_other_text_is_not_bracket_text(text):
    assert not is_bracket_text(text)


def test_long_text_is_read_in_blocks(monkeypatch):
    trees = [Tree("S", [Tree("N", [f"w{n % 7}"])]) for n in range(500)]
    monkeypatch.setattr(brackets, "_BLOCK", 16)
    assert scan(" ".join(map(write_tree, trees))).forest.trees() == trees


@given(st.lists(any_trees(), max_size=3))
def test_the_arrays_describe_the_trees(trees):
    forest = Forest.of(trees)
    places = [(n, p) for n, tree in enumerate(trees) for p in tree.treepositions()]
    assert forest.trees() == trees
    assert forest.depths().tolist() == [len(p) for _, p in places]
    assert forest.parents().tolist() == [places.index((n, p[:-1])) if p else -1 for n, p in places]
    assert Forest.joined([Forest.of([tree]) for tree in trees]).trees() == trees


def test_the_deepest_tree_survives_what_users_do_with_trees():
    tree = read_tree(write_tree(chain(MAX_DEPTH)))
    assert tree.height() == MAX_DEPTH + 1
    assert copy.deepcopy(tree) == tree == pickle.loads(pickle.dumps(tree))
    assert read_tree(str(tree)) == tree
    assert repr(tree).count("Tree") == MAX_DEPTH
    assert len(tree.pos()) == len(tree.leaves()) == MAX_DEPTH + 1


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 100_000])
def test_a_deeper_tree_is_refused(depth):
    with pytest.raises(LimitError, match="200 levels"):
        read_tree("(X " * depth + "a" + ")" * depth)
    with pytest.raises(LimitError, match="200 levels"):
        write_tree(chain(depth))


def test_the_size_limit_is_the_same_for_text_and_trees():
    largest = Tree("S", ["a"] * (MAX_NODES - 1))
    assert read_tree(write_tree(largest)) == largest
    with pytest.raises(LimitError, match="5,000 nodes"):
        write_tree(Tree("S", ["a"] * MAX_NODES))
    with pytest.raises(LimitError, match="5,000 nodes"):
        read_tree("(S" + " a" * MAX_NODES + ")")


def test_cyclic_and_endlessly_shared_trees_are_refused():
    cycle, shared = Tree("S", []), Tree("S", ["a"])
    cycle.append(cycle)
    for _ in range(100):
        shared = Tree("S", [shared, shared])
    for tree in (cycle, shared):
        with pytest.raises(LimitError):
            write_tree(tree)


@pytest.mark.parametrize("tree", [Tree("S", [""]), Tree("", ["a"]), Tree("S", [["a"]]), 3])
def test_what_cannot_be_written_is_refused(tree):
    with pytest.raises(InputError):
        write_tree(tree)
