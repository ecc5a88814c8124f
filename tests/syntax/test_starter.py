"""The form and consistency of the starter bank, read with NLTK rather than our own reader."""

from collections import defaultdict
from pathlib import Path

import pytest
from nltk import Tree

FOLDER = Path(__file__).parents[2] / "treebank"
TAGS = """$ '' , . : `` -LRB- -RRB- CC CD DT EX IN JJ JJR JJS MD NN NNP NNS PDT POS PRP PRP$ RB RBR
RBS RP TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB"""
PHRASES = "ADJP ADVP FRAG INTJ NP PP PRN PRT QP S SBAR SBARQ SQ VP WHADJP WHADVP WHNP"
FIRST_CHILD = {
    "PP": ("IN", "TO"),
    "PRT": ("RP",),
    "SBARQ": ("WH",),
    "SQ": ("VB", "MD", "VP"),
    "VP": ("VB", "MD", "TO", "VP"),
}


@pytest.fixture(scope="module")
def trees():
    return [Tree.fromstring(line) for line in (FOLDER / "starter.mrg").read_text().splitlines()]


@pytest.fixture(scope="module")
def phrases(trees):
    return [node for tree in trees for node in tree[0].subtrees(lambda node: node.height() > 2)]


def test_short_distinct_sentences_under_one_root(trees):
    sentences = {" ".join(tree.leaves()).lower() for tree in trees}
    assert len(sentences) == len(trees) >= 400
    assert f"holds {len(trees)} short" in (FOLDER / "README.md").read_text()
    assert all(tree.label() == "TOP" and len(tree) == 1 for tree in trees)
    assert max(len(tree.leaves()) for tree in trees) <= 15


def test_every_word_has_its_own_penn_tag(trees, phrases):
    assert {tag for tree in trees for _, tag in tree.pos()} == set(TAGS.split())
    assert {node.label() for node in phrases} == set(PHRASES.split())
    assert all(len(node) == 1 for tree in trees for node in tree.subtrees() if node.height() == 2)
    assert all(isinstance(child, Tree) for node in phrases for child in node)


def test_phrases_open_with_their_heads(phrases):
    for node in phrases:
        assert node[0].label().startswith(FIRST_CHILD.get(node.label(), "")), node


def test_modals_and_to_take_the_base_form(phrases):
    for node in phrases:
        if node.label() in ("VP", "SQ") and node[0].label() in ("MD", "TO"):
            (verb_phrase,) = (child for child in node if child.label() == "VP")
            assert verb_phrase[0].label() == "VB", node


def test_equal_phrases_are_labelled_alike(phrases):
    shapes = defaultdict(set)
    for node in phrases:
        # A verb's tag depends on what governs it, so verbs count as one tag.
        rules = (rule for rule in node.productions() if rule.is_nonlexical())
        shape = str(list(rules)).replace("VBP", "VB").replace("VBN", "VBD")
        if len(node.leaves()) > 1:
            shapes[node.label(), " ".join(node.leaves()).lower()].add(shape)
    assert {phrase: found for phrase, found in shapes.items() if len(found) > 1} == {}
