"""Equations as people type them and as spreadsheets save them."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from lepage.errors import InputError
from lepage.files import PathLike, name_of
from lepage.rows import content_lines, split_cells

_UNKNOWNS = ("?", "x", "X")
_SPACED_SIGN = re.compile(r"(?<!\S)(::|:|=|∷)(?!\S)")
_COLUMN_NAME = re.compile(
    r"(word|term|lemma|form|source|target|query|sentence|col|column|w)[ _]?[a-d\d]?"
    r"|[a-d]|a[*']|first|second|third",
    re.IGNORECASE,
)
_HEADINGS = ("title", "header")
_FORMS = "write A : B :: C : x, or three terms with tabs, commas or semicolons between them"


class Equation(NamedTuple):
    """The three known terms in their order, and which of "a" to "d" is missing."""

    known: tuple[str, str, str]
    unknown: str = "d"


def split_proportion(text: str) -> list[str] | None:
    """The terms of `A : B :: C : D` or `A : B = C : D`, where D may be missing.

    Terms may hold colons, if the signs between terms have spaces around them.

    >>> split_proportion("a:b::c:?"), split_proportion("9:00 : 9:30 = 10:00 : x")
    (['a', 'b', 'c', '?'], ['9:00', '9:30', '10:00', 'x'])
    """
    parts = _SPACED_SIGN.split(text)
    signs = parts[1::2]
    if len(signs) in (2, 3) and signs[1] != ":" and set(signs[::2]) == {":"}:
        return [part.strip() for part in parts[::2]]
    parts = text.replace("∷", "::").split(":")
    if len(parts) in (4, 5) and not parts[2]:
        del parts[2]
    elif len(parts) == 3 and parts[1].count("=") == 1:
        parts[1:2] = parts[1].split("=")
    else:
        return None
    return [part.strip() for part in parts]


def equation_of(terms: list[str]) -> Equation | None:
    """Three terms, or four of which one stands for the unknown. None if four are all known."""
    if len(terms) == 3:
        return Equation((terms[0], terms[1], terms[2]))
    for mark in _UNKNOWNS:
        places = [place for place, term in enumerate(terms) if term == mark]
        if len(places) > 1 and places[-1] != 3:
            raise InputError(f"{mark!r} stands twice; mark the one unknown with '?'")
        if places:
            a, b, c = terms[: places[-1]] + terms[places[-1] + 1 :]
            return Equation((a, b, c), "abcd"[places[-1]])
    return None if terms[3] else equation_of(terms[:3])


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


def read_equations(
    path: PathLike, encoding: str = "utf-8", words: bool = False
) -> Iterator[tuple[int, Equation | InputError]]:
    """Each line's number with its equation, or with the reason why it holds none.

    Blank lines, comments and a header yield nothing. With `words`, a `#` after the start of a
    line is a word.
    """
    log, name = logging.getLogger("lepage"), name_of(path)
    started = told = False
    columns = None
    for number, line in content_lines(path, encoding, end_comments=not words):
        try:
            terms = _terms_in(line)
            if not started and split_proportion(line) is None:
                columns = _columns(terms)
                started = columns is not None
                if started or not any(terms[1:]):
                    log.info("%s, line %d: read as a %s", name, number, _HEADINGS[started])
                    continue
            started = True
            terms = _arranged(terms, columns) if columns else terms[:4]
            equation = equation_of(terms)
            if equation is None and not told:
                told = True
                log.info("%s, line %d: no term is x or ?, so D is solved afresh", name, number)
            yield number, equation or Equation((terms[0], terms[1], terms[2]))
        except InputError as error:
            yield number, error
