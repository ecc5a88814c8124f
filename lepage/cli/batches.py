"""`lepage solve --file`: a line out for each equation in, a chunk at a time."""

import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain
from json.encoder import encode_basestring as quoted
from operator import add
from typing import Any, NamedTuple

from lepage.analogy.batch import answer_chunks
from lepage.analogy.equation_files import Batch, Triple, read_equations
from lepage.analogy.solution import KINDS
from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    notice,
    on_terminal,
    print_rows,
    progress,
    tab_line,
)
from lepage.cli.terms import read_terms
from lepage.display.rectangles import shown
from lepage.files import BLOCK, name_of

_COLUMNS = ("A", "B", "C", "answer", "kind")
_JSON_LINE = '{"a": %s, "b": %s, "c": %s, "answer": %s, "kind": "%s"}'


class _Rows(NamedTuple):
    """The columns of a batch's rows. An answer is empty if the kind is "none" or "error"."""

    triples: list[Triple]
    answers: list[str]
    kinds: list[str]

    def cells(self) -> Iterator[tuple[str, ...]]:
        return map(add, self.triples, zip(self.answers, self.kinds, strict=True))

    def tab_lines(self) -> str:
        text = "\n".join(map("\t".join, self.cells()))
        # The terms come from lines, so only a tab can need spelling out.
        is_clean = text.count("\t") == 4 * len(self.kinds)
        return text if is_clean else "\n".join(map(tab_line, self.cells()))

    def json_lines(self) -> str:
        return "\n".join(
            _JSON_LINE
            % (quoted(a), quoted(b), quoted(c), quoted(d) if kind in KINDS else "null", kind)
            for a, b, c, d, kind in self.cells()
        )


def _solved(batches: Iterable[Batch], name: str, words: bool, **options: Any) -> Iterator[_Rows]:
    """A row for each line. Lines that fail are reported, and keep their places."""
    waiting: deque[Batch] = deque()

    def terms(batch: Batch) -> list[Any]:
        waiting.append(batch)
        return [read_terms(triple, words) for triple in batch.triples] if words else batch.triples

    for values, found, errors in answer_chunks(map(terms, batches), labelled=True, **options):
        batch = waiting.popleft()
        kinds: list[Any] = found
        if words or None in kinds:
            values = ["" if value is None else shown(value) for value in values]
            kinds = [kind or "none" for kind in kinds]
        for place, error in sorted((errors | batch.errors).items()):
            notice(f"{name}, line {batch.numbers[place]}: {error}")
            values[place], kinds[place] = "", "error"
        yield _Rows(batch.triples, values, kinds)


def _printed(rows: _Rows, as_json: bool) -> list[str]:
    print(rows.json_lines() if as_json else rows.tab_lines(), flush=True)
    return rows.kinds


def solve_file(
    path: str, encoding: str, words: bool, as_json: bool, workers: int | None, **options: Any
) -> int:
    """Print the rows and return the exit status."""
    typed = path == "-" and sys.stdin.isatty()
    batches = read_equations(path, encoding, words, 0 if typed else BLOCK)
    tally: Counter[str] = Counter()

    def counted() -> Iterator[_Rows]:
        threads = 1 if typed else workers
        for rows in _solved(batches, name_of(path), words, workers=threads, **options):
            tally.update(rows.kinds)
            yield rows

    if on_terminal() and not (as_json or typed):
        print_rows(_COLUMNS, chain.from_iterable(map(_Rows.cells, counted())))
    else:
        # The bar counts the lines of each batch once the batch is printed.
        done = chain.from_iterable(_printed(rows, as_json) for rows in counted())
        deque(done if on_terminal() else progress(done, "equations"), 0)
    if not tally:
        notice(f"{name_of(path)} holds no equation")
    elif tally["none"]:
        notice(f"no solution for {tally['none']:,} of {tally.total():,} equations")
    if tally["error"]:
        return BAD_INPUT
    return NO_ANSWER if tally["none"] else 0
