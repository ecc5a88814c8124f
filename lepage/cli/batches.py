"""`lepage solve --file`: a line out for each equation in, a chunk at a time."""

import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from lepage.analogy.batch import CHUNK, answer_chunks, chunks_of
from lepage.analogy.equations import Equation, read_equations
from lepage.analogy.solver import unknown_last
from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    json_line,
    notice,
    on_terminal,
    print_rows,
    progress,
    tab_line,
)
from lepage.cli.terms import read_terms
from lepage.display.rectangles import shown
from lepage.errors import LepageError
from lepage.files import name_of

Line = tuple[int, Equation | LepageError]
Row = tuple[str, str, str, str, str]

_COLUMNS = ("A", "B", "C", "answer", "kind")


def _texts(lines: Sequence[Line]) -> list[tuple[str, str, str]]:
    """A, B and C for each line, with the unknown last; a bad line has three empty terms."""
    return [
        ("", "", "")
        if isinstance(line, LepageError)
        else line.known
        if line.unknown == "d"
        else unknown_last(*line)
        for _, line in lines
    ]


def _rows(
    chunks: Iterable[Sequence[Line]], name: str, words: bool, **options: Any
) -> Iterator[list[Row]]:
    """A row for each line. Lines that fail are reported, and keep their places."""
    waiting: deque[tuple[Sequence[Line], list[tuple[str, str, str]]]] = deque()

    def triples(lines: Sequence[Line]) -> list[Any]:
        texts = _texts(lines)
        waiting.append((lines, texts))
        return [read_terms(triple, words) for triple in texts] if words else texts

    for values, kinds, errors in answer_chunks(map(triples, chunks), labelled=True, **options):
        lines, texts = waiting.popleft()
        rows: list[Row] = [
            (a, b, c, "" if value is None else shown(value), kind or "none")
            for (a, b, c), value, kind in zip(texts, values, kinds, strict=True)
        ]
        for place, (number, line) in enumerate(lines):
            if isinstance(line, LepageError) or place in errors:
                notice(f"{name}, line {number}: {errors.get(place, line)}")
                rows[place] = (*texts[place], "", "error")
        yield rows


def _json_line(row: Row) -> str:
    a, b, c, answer, kind = row
    value = None if kind in ("none", "error") else answer
    return json_line({"a": a, "b": b, "c": c, "answer": value, "kind": kind})


def solve_file(
    path: str, encoding: str, words: bool, as_json: bool, workers: int | None, **options: Any
) -> int:
    """Print the rows and return the exit status."""
    typed = path == "-" and sys.stdin.isatty()
    chunks = chunks_of(read_equations(path, encoding, words), 1 if typed else CHUNK)
    tally: Counter[str] = Counter()

    def solved() -> Iterator[list[Row]]:
        for rows in _rows(chunks, name_of(path), words, workers=1 if typed else workers, **options):
            tally.update(map(itemgetter(4), rows))
            yield rows

    if on_terminal() and not (as_json or typed):
        print_rows(_COLUMNS, chain.from_iterable(solved()))
    else:
        for rows in solved() if on_terminal() else progress(solved(), f"× {CHUNK} lines"):
            print("\n".join(map(_json_line if as_json else tab_line, rows)), flush=True)
    if not tally:
        notice(f"{name_of(path)} holds no equation")
    elif tally["none"]:
        notice(f"no solution for {tally['none']:,} of {tally.total():,} equations")
    if tally["error"]:
        return BAD_INPUT
    return NO_ANSWER if tally["none"] else 0
