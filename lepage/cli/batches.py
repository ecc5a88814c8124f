"""`lepage solve --file`: a line out for each equation in, a chunk at a time."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from lepage.analogy.batch import CHUNK, answer_chunk, chunks_of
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
from lepage.compiled import in_threads
from lepage.display.rectangles import shown
from lepage.errors import LepageError
from lepage.files import name_of

Line = tuple[int, Equation | LepageError]
Row = tuple[str, str, str, str, str]

_COLUMNS = ("A", "B", "C", "answer", "kind")


def _solve_lines(
    lines: Sequence[Line], words: bool, **options: Any
) -> tuple[list[Row], list[Line]]:
    """A row for each line, and the lines that failed with their errors."""
    failures: dict[int, LepageError] = {}
    texts: list[tuple[str, str, str]] = []
    for _, equation in lines:
        if isinstance(equation, LepageError):
            failures[len(texts)] = equation
            texts.append(("", "", ""))
        else:
            texts.append(equation.known if equation.unknown == "d" else unknown_last(*equation))
    triples = [read_terms(triple, words) for triple in texts] if words else texts
    values, kinds, errors = answer_chunk(triples, labelled=True, **options)
    rows: list[Row] = [
        (*triple, "" if value is None else shown(value), kind or "none")
        for triple, value, kind in zip(texts, values, kinds, strict=True)
    ]
    failures = errors | failures
    for place in failures:
        rows[place] = (*texts[place], "", "error")
    return rows, [(lines[place][0], failures[place]) for place in sorted(failures)]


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
        for rows, failures in in_threads(
            lambda lines: _solve_lines(lines, words, **options), chunks, 1 if typed else workers
        ):
            for number, error in failures:
                notice(f"{name_of(path)}, line {number}: {error}")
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
