from itertools import product

import naive_clusters as naive
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepage import InputError
from lepage.morphology.clustering.clusters import Clusters, clusters
from lepage.morphology.clustering.grid import Grid
from lepage.morphology.clustering.grids import grids

STEMS, ENDINGS = ("cant", "habl", "llev", "mir", "tom"), ("o", "as", "amos", "arían")
TABLE = tuple(tuple(stem + ending for ending in ENDINGS) for stem in STEMS)
WORDS = [word for row in TABLE for word in row]

pieces = st.lists(st.text("abc", max_size=3), min_size=2, max_size=4)
paradigms = st.builds(lambda *parts: ["".join(p) for p in product(*parts)], *[pieces] * 3)
word_lists = st.lists(st.text("ab", max_size=5), max_size=30) | paradigms.flatmap(
    lambda words: st.permutations(words).map(lambda shuffled: shuffled[: 3 * len(words) // 4])
)


@given(word_lists, st.sampled_from([0, 0.5, 0.7, 1]), st.booleans())
def test_every_rectangle_is_an_analogy(words, saturation, exact):
    found = grids(words, saturation=saturation, exact=exact)
    for grid in found:
        terms = [term for row in grid.rows for term in row if term is not None]
        assert len(set(terms)) == len(terms) == grid.filled
        assert set(terms) <= set(words)
        assert grid.saturation >= saturation
        corners = list(naive.rectangles(grid.rows))
        assert all(naive.analogous(*rectangle, exact) for rectangle in corners)
        assert {term for rectangle in corners for ratio in rectangle for term in ratio} == set(
            terms
        )
    assert [grid.filled for grid in found] == sorted((g.filled for g in found), reverse=True)
    assert found == grids(words[::-1], saturation=saturation, exact=exact)
    analogies = naive.clusters(words, exact, small_family=8)
    assert bool(found) or not any(len({t for r in c for t in r}) == 2 * len(c) for c in analogies)


def test_a_whole_paradigm_is_one_grid_with_a_lexeme_in_each_row():
    assert [grid.rows for grid in grids(WORDS)] == [TABLE]
    assert [grid.rows for grid in grids(WORDS[:8])] == [TABLE[:2]]


def test_two_classes_make_two_grids():
    others = [stem + end for stem in ("beb", "corr", "vend") for end in ("er", "ió", "ido")]
    assert [grid.shape for grid in grids(WORDS + others)] == [(5, 4), (3, 3)]
    assert [grid.shape for grid in grids(WORDS + others, min_size=4)] == [(5, 4)]
    assert [grid.shape for grid in grids(WORDS + others, focus="bebió")] == [(3, 3)]


def test_empty_cells_get_proposals():
    (grid,) = grids(set(WORDS) - {"miras", "tomarían"})
    assert grid.saturation == 0.9
    assert [(p.row, p.column, p.value, p.votes, p.asked) for p in grid.proposals()] == [
        (3, 1, "miras", 3, 3),
        (4, 3, "tomarían", 3, 3),
    ]
    assert all(naive.analogous(p.equation[:2], (p.equation[2], p.value)) for p in grid.proposals())
    assert grid.completed().rows == TABLE
    assert grids(set(WORDS) - {"miras"}, saturation=1)[0].saturation == 1


def test_a_tall_grid_takes_sparse_columns_while_it_keeps_its_saturation():
    stems = [letter * 3 for letter in "bcfhjklmpq"]
    words = stems + [stem + "ed" for stem in stems]
    words += [stem + ending for stem in stems[:4] for ending in ("ing", "s", "ware")]
    assert (grids(words)[0].shape, grids(words)[0].saturation) == ((10, 5), 0.64)
    assert grids(words, saturation=0.75)[0].shape == (10, 3)


def test_a_cell_without_an_answer_stays_empty():
    assert Grid((("aaaa", "b"), ("c", None), (None, None))).proposals() == []


def test_sentences_make_grids():
    sentences = [(who, verb, "now") for who in ("I", "we", "you") for verb in ("run", "sing")]
    (grid,) = grids(sentences[:-1])
    assert grid.shape == (2, 2)
    sentences += [(who, "eat", "now") for who in ("I", "we", "you")]
    assert [p.value for p in grids(sentences[1:])[0].proposals()] == [sentences[0]]


def test_grids_from_clusters_keep_only_what_fits():
    assert grids(clusters(WORDS)) == grids(WORDS)
    foreign = Clusters.of([[("cat", "cats"), ("dog", "dogs"), ("ox", "oxen"), ("tab", "stab")]])
    assert [grid.rows for grid in grids(foreign)] == [(("cat", "cats"), ("dog", "dogs"))]


cells = st.none() | st.sampled_from(["None", "\\None", "#"]) | st.text("a:\\#n\n")


@given(st.lists(st.tuples(cells, cells, cells), min_size=2))
def test_the_text_form_reads_back(rows):
    assert Grid.parse(str(Grid(rows))) == Grid(rows)


@given(st.text("a: \\N"))
def test_any_line_is_a_grid_or_an_error(line):
    try:
        grid = Grid.parse(line)
    except InputError:
        return
    assert min(grid.shape) >= 2


def test_terms_stay_text_in_a_notebook():
    page = Grid([("<b>", "&"), ("x", None)] * 20)._repr_html_()
    assert "<td>&lt;b&gt;</td><td>&amp;</td>" in page
    assert "10 more rows" in page


@pytest.mark.parametrize("saturation", [-1, 50, float("nan"), "half"])
def test_bad_saturation(saturation):
    with pytest.raises(InputError, match="from 0 to 1"):
        grids(WORDS, saturation=saturation)
