from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from naive_trees import any_trees, chain
from nltk import Tree
from rich.cells import cell_len

import lepage
from lepage import LimitError
from lepage.display.trees import draw
from lepage.metric.forests import MAX_DEPTH


def svg_texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing.svg()).findall(".//{*}text")]


def names(tree):
    return [tree] if isinstance(tree, str) else [tree.label(), *(n for c in tree for n in names(c))]


@settings(max_examples=40)
@given(any_trees(labels=["NP", "0", "<b>&", "[red]", "猫", "\U00020000"]))
def test_every_name_is_shown_as_text(tree):
    drawing = draw(tree)
    assert svg_texts(drawing) == names(tree)
    lines = str.maketrans(dict.fromkeys("│┌┐└├┴┬┼─", " "))
    assert drawing.outline().translate(lines).split() == names(tree)
    assert sorted(drawing.text().translate(lines).split()) == sorted(names(tree))


def test_words_without_tags_keep_their_order():
    drawn = draw("(S (NP Ada Byron) wrote (NP (NNS notes)) .)").text()
    assert drawn.splitlines()[-1].split() == ["Ada", "Byron", "wrote", "notes", "."]


def test_wide_characters_stay_under_their_tags():
    *_, tags, _, words = draw("(S (A 猫が好きです) (B x))").text().splitlines()
    assert cell_len(words[: words.index("x")]) == tags.index("B")


def test_control_characters_are_spelled_out():
    drawing = draw(Tree("S", ["\x1b[2J", "a\nb"]))
    assert svg_texts(drawing) == drawing.text().split()[:1] + drawing.text().split()[-2:]
    assert svg_texts(drawing) == ["S", "\\x1b[2J", "a\\nb"]


def test_a_tree_too_wide_becomes_an_outline():
    drawing = draw("(S (A first) (B second))")
    assert drawing.text(width=8) == drawing.outline() != drawing.text(width=80)


def test_the_deepest_tree_is_drawn_and_a_deeper_one_refused():
    drawing = draw(chain(MAX_DEPTH))
    for page in (drawing.text(), drawing.outline(), " ".join(svg_texts(drawing))):
        assert page.count("X") == MAX_DEPTH
    with pytest.raises(LimitError):
        draw(chain(MAX_DEPTH + 1))


def test_notebooks_and_files_get_the_picture(tmp_path):
    drawing = draw("(N Bälge)")
    drawing.save(tmp_path / "tree.svg")
    assert (tmp_path / "tree.svg").read_text("utf-8").strip() == drawing._repr_svg_()
    assert svg_texts(drawing) == ["N", "Bälge"]


def test_a_notebook_draws_an_analysis_as_draw_does():
    tree = lepage.read_tree("(名詞句 (名詞 <猫>) (V می\u200cروم))")
    picture = lepage.Analysis(tree, 1.0, ())._repr_svg_()
    assert picture == lepage.draw(tree).svg()
    assert "&lt;猫&gt;" in picture
    assert "می\u200cروم" in picture
