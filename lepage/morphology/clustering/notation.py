"""The text form of the Nlg package: `a : b :: c : d`, with `None` for an empty cell of a grid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lepage.errors import InputError
from lepage.metric.terms import Term

Cells = list[list[Any]]

WITHIN, BETWEEN = " : ", " :: "
_EMPTY = "None"
_ESCAPED = re.compile(r"\\([\\:#]|None|[nr])")
_SPECIAL = re.compile(r"[\\:\n\r]|^#")
_PIECE = re.compile(r"((?:[^\\:]|\\.?)*)(::|:|$)")
_WORD = re.compile(r"[^ \t]+")


def shown(term: Term) -> str:
    return term if isinstance(term, str) else " ".join(map(str, term))


def words_of(sentence: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(sentence))


def escape(term: Term) -> str:
    r"""
    >>> print(escape("12:30"))
    12\:30
    """
    return _SPECIAL.sub(
        lambda sign: "\\" + {"\n": "n", "\r": "r"}.get(sign[0], sign[0]), shown(term)
    )


def write_line(rows: Iterable[Iterable[Term | None]], grid: bool = False) -> str:
    def cell(term: Term | None) -> str:
        if term is None:
            return _EMPTY
        text = escape(term)
        return "\\" + text if grid and text == _EMPTY else text

    return BETWEEN.join(WITHIN.join(map(cell, row)) for row in rows)


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda sign: {"n": "\n", "r": "\r"}.get(sign[1], sign[1]), text)


def _split(line: str) -> list[list[str]]:
    if "\\" not in line:
        return [[cell.strip() for cell in row.split(":")] for row in line.split("::")]
    rows: list[list[str]] = [[]]
    for cell, sign in _PIECE.findall(line):
        rows[-1].append(cell.strip())
        if not sign:
            break
        if sign == "::":
            rows.append([])
    return rows


def read_line(line: str, sentences: bool = False) -> Cells:
    """The rows of a cluster or grid. `None` is a word if the rows are pairs.

    >>> read_line("a : ab : None :: c : cb : cd")
    [['a', 'ab', None], ['c', 'cb', 'cd']]
    """
    rows = _split(line)
    width = len(rows[0])
    if len(rows) < 2 or width < 2 or any(len(row) != width for row in rows):
        raise InputError(
            "expected rows of one length, as in a : b :: c : d; write \\: for a colon in a word"
        )
    if not sentences and "\\" not in line and _EMPTY not in line:
        return rows

    def term(cell: str) -> Term | None:
        if cell == _EMPTY and width > 2:
            return None
        text = _unescape(cell) if "\\" in cell else cell
        return words_of(text) if sentences else text

    return [[term(cell) for cell in row] for row in rows]


def read_tables(
    lines: Iterable[tuple[int, str]], name: str, sentences: bool = False
) -> Iterator[tuple[int, Cells]]:
    """Each numbered line as rows of cells."""
    for number, line in lines:
        try:
            yield number, read_line(line, sentences)
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from None


def read_clusters(
    lines: Iterable[tuple[int, str]], name: str, sentences: bool = False
) -> Iterator[Cells]:
    for number, rows in read_tables(lines, name, sentences):
        if len(rows[0]) != 2:
            raise InputError(f"{name}, line {number}: this is a grid; a cluster is made of pairs")
        yield rows


def is_notation(lines: Sequence[str]) -> bool:
    """Whether most of the lines are clusters or grids."""
    return 2 * sum("::" in line and ":" in line.replace("::", "") for line in lines) > len(lines)
