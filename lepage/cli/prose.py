"""The sentences that `lepage parse` is given: one a line, or running text."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from lepage.cli.output import notice
from lepage.files import name_of, read_lines

if TYPE_CHECKING:
    from lepage.syntax.prose import Splitter
    from lepage.syntax.treebank import Treebank

_LINES_TO_JUDGE = 200


def _hinting(splitter: Splitter, lines: Iterable[str], file: str) -> Iterator[tuple[int, str]]:
    hinted = False
    for number, line in enumerate(lines, 1):
        if not hinted and splitter.boundaries(line):
            hinted = True
            notice(
                f"{name_of(file)}, line {number}: seems to hold several sentences, but gets one "
                "tree; --split reads running text"
            )
        yield number, line


def _look_ahead(
    splitter: Splitter, lines: Iterator[str], file: str | None, encoding: str
) -> tuple[bool, Iterator[str]]:
    """Whether the lines are running text, and all of them again."""
    if file != "-" or sys.stdin.seekable():
        first = list(islice(lines, _LINES_TO_JUDGE))
        return splitter.is_running(first), chain(first, lines)
    # A program may be waiting for each answer, so look only at what it has sent.
    sent = sys.stdin.buffer.peek()  # type: ignore[union-attr]
    first = list(islice(lines, 1))  # It refuses an unknown encoding.
    is_running = splitter.is_running(sent.decode(encoding, "ignore").splitlines(), whole=False)
    return is_running, chain(first, lines)


def sentences_of(
    bank: Treebank, argument: str, file: str | None, encoding: str, split: bool | None
) -> tuple[bool, Iterator[tuple[int, str]]]:
    """Whether there may be several sentences, and each with the number of its line.

    If `split` is None, the text's look decides.
    """
    from lepage.syntax.prose import Splitter

    lines = iter([argument]) if file is None else read_lines(file, encoding)
    if split is False:
        return file is not None, enumerate(lines, 1)
    splitter = Splitter(bank)
    if split is None:
        split, lines = _look_ahead(splitter, lines, file, encoding)
        if split:
            notice("read as running text, with a tree for each sentence; --lines keeps lines whole")
    if split:
        return True, splitter.split(argument.splitlines() if file is None else lines)
    return file is not None, enumerate(lines, 1) if file is None else _hinting(
        splitter, lines, file
    )
