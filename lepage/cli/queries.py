"""A file of trees or sentences, cut into queries so that a bad one spoils no other."""

import re
from collections.abc import Iterator
from itertools import accumulate

from lepage.cli.output import notice
from lepage.errors import LepageError
from lepage.files import name_of, read_text

_OPENS_A_TREE = re.compile(r"\s*\(\s*[^\s()]*\s*(\(|$)")


def _runs(lines: list[str], sentences: bool) -> Iterator[tuple[int, str]]:
    """Runs of lines whose brackets balance, each with its first line's number.

    A bracket that never closes spoils only its own line and the indented ones below it. Among
    sentences, whose brackets need not balance, only what looks like a tree runs on unindented.
    """
    depths = [0, *accumulate(line.count("(") - line.count(")") for line in lines)]
    lowest = [*accumulate(reversed(depths), min)][::-1]
    start = 0
    while start < len(lines):
        end, first = start + 1, lines[start]
        if lowest[end] <= depths[start] and (not sentences or _OPENS_A_TREE.match(first)):
            while depths[end] > depths[start]:
                end += 1
        elif not sentences or first.lstrip().startswith("("):
            while end < len(lines) and depths[end] > depths[start] and lines[end][:1].isspace():
                end += 1
        run = [line for line in lines[start:end] if line != "#"]
        if run:
            yield start + 1, "\n".join(run).strip()
        start = end


def _trees_in(text: str) -> list[str]:
    """Each tree of a text that holds several; otherwise the text, whose faults show later."""
    from lepage.metric.brackets import scan, write_forest

    try:
        forest = scan(text).forest
        if len(forest) > 1 and not forest.is_word[forest.starts[:-1]].any():
            return [write_forest(forest.taking([at])) for at in range(len(forest))]
    except LepageError:
        pass
    return [text]


def read_queries(file: str, encoding: str, *, sentences: bool) -> list[tuple[int, str]]:
    """The text of each query with its line: trees, and with `sentences` any other line too.

    In a file of trees alone, each on one line, a blank line is kept as empty text.
    """
    comment = "# " if sentences else "#"
    lines = read_text(file, encoding).split("\n")
    lines = ["#" if f"{line.lstrip()} ".startswith(comment) else line for line in lines]
    runs = list(_runs(lines, sentences))
    while runs and not runs[-1][1]:
        runs.pop()
    keeps_blanks = not sentences and not any("\n" in text for _, text in runs)
    queries = []
    for number, text in runs:
        if not sentences and not text.startswith("("):
            text = text.partition("\t")[2].strip() or text  # the tree of a pair
        if text.startswith("("):
            queries += [(number, tree) for tree in _trees_in(text)]
        elif text or keeps_blanks:
            queries.append((number, text))
    if not queries:
        notice(f"{name_of(file)} holds no {'query' if sentences else 'tree'}")
    return queries
