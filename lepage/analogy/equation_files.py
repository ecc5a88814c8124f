"""Files of equations, as people type them and as spreadsheets save them."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from lepage.analogy.equations import equation_of, split_proportion, unknown_last
from lepage.errors import InputError
from lepage.files import BLOCK, PathLike, name_of, read_blocks
from lepage.rows import content_of, split_cells

Triple = tuple[str, str, str]

_COLUMN_NAME = re.compile(
    r"(word|term|lemma|form|source|target|query|sentence|col|column|w)[ _]?[a-d\d]?"
    r"|[a-d]|a[*']|first|second|third",
    re.IGNORECASE,
)
_HEADINGS = ("title", "header")
_FORMS = "write A : B :: C : x, or three terms with tabs, commas or semicolons between them"
_NO_TERMS = ("", "", "")


class Batch(NamedTuple):
    """Each equation's line number and its terms, with the unknown last.

    A line that holds no equation has three empty terms, and the reason at its place in `errors`.
    """

    numbers: Sequence[int]
    triples: list[Triple]
    errors: dict[int, InputError]


def _terms_in(line: str) -> list[str]:
    """Three or more terms."""
    if "\t" in line.strip():
        if len(cells := split_cells(line, "\t")) >= 3:
            return cells
    elif terms := split_proportion(line):
        # A sheet with one column quotes a line that holds a comma.
        if line[0] == line[-1] == '"' and len(cells := split_cells(line, ",")) == 1:
            return split_proportion(cells[0]) or terms
        return terms
    readings = [split_cells(line, sign) for sign in ("\t" if "\t" in line else ",;")]
    readings = [cells for cells in readings if len(cells) >= 3]
    if len(readings) > 1:
        raise InputError("both commas and semicolons could divide the terms; use tabs or quotes")
    if not readings:
        raise InputError(f"not an equation: {line!r:.60}; {_FORMS}, and # before a title")
    return readings[0]


def _columns(cells: list[str]) -> list[int | None] | None:
    """If the cells are a header, the column of each of A, B, C and D."""
    # A data frame is saved with its row numbers in a first column that has no name.
    start = int(not cells[0])
    names = [name.lower() for name in cells[start : start + 4]]
    if len(set(names[:3])) < 3 or not all(map(_COLUMN_NAME.fullmatch, names[:3])):
        return None
    stem = names[0][:-1]
    for keys in ("abcd", "1234"):
        places = [start + names.index(stem + key) if stem + key in names else None for key in keys]
        # A fourth column under another name, such as "answer", is D.
        if places.count(None) <= 1 and places != [start, start + 1, start + 2, None]:
            return places
    return [*range(start, start + 4)]


def _arranged(cells: list[str], columns: list[int | None]) -> list[str]:
    if any(column is not None and column >= len(cells) for column in columns[:3]):
        raise InputError("the row has fewer columns than the header")
    return ["?" if column is None else "".join(cells[column : column + 1]) for column in columns]


@cache
def _plain_lines(with_answers: bool) -> list[re.Pattern[str]]:
    """For each usual layout, a pattern that matches any line and captures the terms of plain ones.

    A plain line has nothing to trim, unquote or decide. It may end in an unknown or an answer.
    """

    def pattern(signs: Sequence[str], barred: str) -> re.Pattern[str]:
        word = rf'[^\s"#{barred}]++'
        term = rf"(?![?xX](?!\w)){word}(?: {word})*+"
        last = rf"(?:[?xX]|{term})" if with_answers else "[?xX]"
        line = rf"(?![,;])({term}){signs[0]}({term}){signs[1]}({term})(?:{signs[0]}{last})?"
        return re.compile(rf"^(?:{line}|.*)$", re.MULTILINE)

    marks = ",;:=∷"
    layouts = [(sign * 2, marks) for sign in ",;"] + [((" : ", " :: "), marks)]
    return [pattern("\t\t", ""), *(pattern(*layout) for layout in layouts)]


class _Reader:
    """Reads one file, whose first lines may be a title and a header."""

    def __init__(self, name: str, words: bool) -> None:
        self._name, self._words = name, words
        self._started = self._has_answers = self._has_x = False
        self._columns: list[int | None] | None = None

    def batch(self, first: int, block: str) -> Batch:
        block = normalize("NFC", block)
        plain = self._plain_terms(block)
        if plain and _NO_TERMS not in plain:
            return Batch(range(first, first + len(plain)), plain, {})
        numbers: list[int] = []
        triples: list[Triple] = []
        errors = {}
        for place, line in enumerate(block.split("\n")):
            triple: Triple | None = plain[place] if plain else _NO_TERMS
            if triple == _NO_TERMS:
                try:
                    triple = self._terms(first + place, line)
                except InputError as error:
                    errors[len(triples)] = error
            if triple:
                numbers.append(first + place)
                triples.append(triple)
        return Batch(numbers, triples, errors)

    def _plain_terms(self, block: str) -> list[Triple]:
        """For each line, its terms if it is plain. One search is far faster than line by line."""
        if self._started and self._columns in (None, [0, 1, 2, 3]):
            for pattern in _plain_lines(self._has_answers):
                if any(terms[0] for terms in pattern.findall(block, 0, 500)[:-1]):
                    return pattern.findall(block)
        return []

    def _terms(self, number: int, line: str) -> Triple | None:
        if not (line := content_of(line, end_comments=not self._words)):
            return None
        terms = _terms_in(line)
        if not self._started and split_proportion(line) is None:
            self._columns = _columns(terms)
            self._started = self._columns is not None
            if self._started or not any(terms[1:]):
                self._notice(number, f"read as a {_HEADINGS[self._started]}")
                return None
        self._started = True
        terms = _arranged(terms, self._columns) if self._columns else terms[:4]
        if "?" not in terms and len(terms) == 4 and split_proportion(line) is None:
            self._settle_x(number, terms)
        if equation := equation_of(terms):
            return unknown_last(*equation)
        if not self._has_answers:
            self._has_answers = True
            self._notice(number, "no term is x or ?, so D is solved afresh")
        return terms[0], terms[1], terms[2]

    def _settle_x(self, number: int, cells: list[str]) -> None:
        """If the fourth cell is blank, or the sheet keeps answers there, an x is a word."""
        if not cells[3] or self._has_answers:
            cells.pop()
        elif cells[3].lower() != "x" and "x" in map(str.lower, cells) and not self._has_x:
            self._has_x = True
            self._notice(number, "x is read as the unknown; if it is a word, leave D blank")

    def _notice(self, number: int, message: str) -> None:
        logging.getLogger("lepage").info("%s, line %d: %s", self._name, number, message)


def read_equations(
    path: PathLike, encoding: str = "utf-8", words: bool = False, size: int = BLOCK
) -> Iterator[Batch]:
    """The equations of a file, from about `size` characters at a time.

    Blank lines, comments and a header hold none. With `words`, a `#` after the start of a line is
    a word.
    """
    reader = _Reader(name_of(path), words)
    batches = (reader.batch(*block) for block in read_blocks(path, encoding, size))
    return (batch for batch in batches if batch.triples)
