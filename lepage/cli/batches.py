"""`lepage solve --file`: a line out for each equation in, a chunk at a time."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lepage.analogy.batch import CHUNK, answer_chunk, chunks_of
from lepage.analogy.equations import Equation, read_equations
from lepage.analogy.solver import unknown_last
from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    notice,
    on_terminal,
    print_json,
    print_rows,
    progress,
)
from lepage.cli.terms import read_terms
from lepage.compiled import in_threads
from lepage.display.rectangles import shown
from lepage.errors import LepageError
from lepage.files import name_of
from lepage.metric.symbols import nfc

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
        (*map(nfc, triple), "" if value is None else shown(value), kind or "none")
        for triple, value, kind in zip(texts, values, kinds, strict=True)
    ]
    failures = errors | failures
    for place in failures:
        rows[place] = (*texts[place], "", "error")
    return rows, [(lines[place][0], failures[place]) for place in sorted(failures)]


def solve_file(
    path: str, encoding: str, words: bool, as_json: bool, workers: int | None, **options: Any
) -> int:
    """Print the rows and return the exit status."""
    typed = path == "-" and sys.stdin.isatty()
    chunks = chunks_of(read_equations(path, encoding, words), 1 if typed else CHUNK)
    tally: Counter[str] = Counter()

    def solved() -> Iterator[Row]:
        for rows, failures in in_threads(
            lambda lines: _solve_lines(lines, words, **options), chunks, 1 if typed else workers
        ):
            for number, error in failures:
                notice(f"{name_of(path)}, line {number}: {error}")
            tally.update(row[4] for row in rows)
            yield from rows

    rows: Iterable[Row] = solved() if on_terminal() else progress(solved(), "equations")
    if as_json:
        for row in rows:
            value = None if row[4] in ("none", "error") else row[3]
            print_json({"a": row[0], "b": row[1], "c": row[2], "answer": value, "kind": row[4]})
    else:
        print_rows(_COLUMNS, rows, table=not typed)
    if not tally:
        notice(f"{name_of(path)} holds no equation")
    elif tally["none"]:
        notice(f"no solution for {tally['none']:,} of {tally.total():,} equations")
    if tally["error"]:
        return BAD_INPUT
    return NO_ANSWER if tally["none"] else 0
