"""Any text is either read or refused with a message. The quick readers agree with plain ones."""

import io
import logging
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import Tree

import lepage
from lepage.analogy.equation_files import read_equations
from lepage.analogy.equations import split_proportion
from lepage.cli.queries import read_queries
from lepage.metric.brackets import is_bracket_text, scan
from lepage.syntax import entries

ODD = ["\t", " ", "\n", "\r\n", "\xa0", "\u2028", "\x1c", "\ufeff", "#", " # ", '"', "a\u0308"]
SIGNS = [":", " : ", " :: ", "::", "=", "∷", ",", ";", "x", "X", "?", "A", "B", "C", "sep=,"]
BRACKETS = ["(", ")", "(", ")", "(A ", "(B b)", "(TOP ", "(-NONE- *)", "(())", "NP-1", "w", "_"]
WORDS = ["walk", "walked", "nahmst zu", "null", "nan", "1/2", "Bälge", "xs", "x-ray", "x", "?", ""]


def soup(pieces, most=14):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "input.txt"

    def save(text):
        path.write_bytes(text.encode())
        return str(path)

    return save


@st.composite
def sheets(draw):
    """Rows in one layout, with odd cells and odd lines among them."""
    signs = draw(st.sampled_from(["\t\t\t", ",,,", ";;;", (" : ", " :: ", " : ")]))
    cell = st.one_of(*[st.sampled_from(WORDS)] * 3, soup(WORDS + ODD + SIGNS, 3))
    rows = st.lists(cell, min_size=3, max_size=4).map(
        lambda cells: "".join(map("".join, zip(["", *signs], cells, strict=False)))
    )
    header = draw(st.sampled_from(["", "A{}B{}C\n", "B{}A{}C\n"])).format(*signs)
    plain = "ab{}b{}c\n".format(*signs) * 3
    lines = draw(st.lists(rows | soup(ODD + SIGNS, 6), max_size=8))
    return header + "".join(f"{plain}{line}\n" for line in lines)


@settings(max_examples=300)
@given(sheets(), st.booleans())
def test_equations_read_by_the_block_equal_those_read_by_the_line(saved, text, words):
    def read(size):
        notices = []
        handler = logging.Handler()
        handler.emit = lambda record: notices.append(record.getMessage())
        logger = logging.getLogger("lepage")
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            return [
                (number, triple, str(batch.errors.get(place)))
                for batch in read_equations(saved(text), words=words, size=size)
                for place, (number, triple) in enumerate(zip(*batch[:2], strict=True))
            ], notices
        finally:
            logger.removeHandler(handler)

    assert read(40) == read(0)


@settings(max_examples=60)
@given(sheets() | soup(WORDS + ODD + SIGNS + BRACKETS, 30), st.sampled_from([[], ["--words"]]))
def test_any_file_of_equations_gets_rows_of_five_cells(cli, saved, text, options):
    done = cli("solve", "--file", saved(text), *options)
    rows = [line.split("\t") for line in done.stdout.split("\n")[:-1]]
    assert all(len(row) == 5 for row in rows)
    errors = sum(row[4] == "error" for row in rows)
    assert (done.exit_code == 2) == (errors > 0)
    assert done.stderr.count(", line ") >= errors


@given(st.lists(st.sampled_from([*WORDS[:-1], "9:00", "a=b"]), min_size=3, max_size=4))
def test_a_typed_equation_gives_back_its_terms(terms):
    assert split_proportion(" : ".join(terms[:2]) + " :: " + " : ".join(terms[2:])) == terms


@settings(max_examples=300)
@given(soup(["(", ")", "(A ", "(B b)", " w", "\n", " "]))
def test_brackets_are_read_as_nltk_reads_them(text):
    try:
        expected = list(Tree.fromstring(f"(all {text} )"))
    except ValueError:
        with pytest.raises(lepage.InputError, match="unbalanced"):
            scan(text)
    else:
        assert scan(text).forest.trees() == expected
        assert is_bracket_text(text) == (set(map(type, expected)) == {Tree})


@settings(max_examples=400)
@given(soup(BRACKETS * 3 + ODD), st.booleans())
def test_any_bank_is_refused_or_reads_back_as_it_is_written(saved, text, strip):
    try:
        bank = lepage.Treebank.load(saved(text), strip=strip)
    except lepage.LepageError as error:
        assert "input.txt" in str(error)  # noqa: PT017
        return
    for tree in bank:
        assert lepage.read_tree(lepage.write_tree(tree)) == tree
        assert lepage.draw(tree).svg().startswith("<svg")
    with suppress(lepage.InputError):
        assert lepage.score(bank, bank).node_distance == 0


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(["(A (B b))", "(TOP (A\n(B-1 b)\n))", "\n", "\n", "# (\n"]), max_size=12
    ),
    soup(BRACKETS, 2),
)
def test_a_bank_read_in_pieces_is_the_same(parts, end):
    def read(size):
        with patch.object(entries, "PIECE", size):
            try:
                bank = lepage.Treebank(io.StringIO("\n".join([*parts, end])))
            except lepage.LepageError as error:
                return str(error)
        return list(bank), bank.entries.origins

    assert read(5) == read(1000)


@settings(max_examples=200)
@given(soup([*BRACKETS, "\n", "\n ", " "], 20), st.booleans())
def test_cutting_a_file_into_queries_loses_nothing(saved, text, sentences):
    queries = read_queries(saved(text), "utf-8", sentences=sentences)
    assert "".join("".join(query.split()) for _, query in queries) == "".join(text.split())
    numbers = [number for number, _ in queries]
    assert numbers == sorted(numbers)


@settings(max_examples=100)
@given(soup(BRACKETS * 3 + ODD), st.sampled_from(["match", "generate", "draw"]))
def test_no_file_of_trees_breaks_a_command(cli, saved, text, name):
    bank = [] if name == "draw" else ["--bank", "(A (B b) (B w)) (A (B b))"]
    done = cli(name, "--file", saved(text), *bank)
    assert done.exit_code == 0 or "lepage: " in done.stderr
