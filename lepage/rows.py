"""Tables as people type them and as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice
from unicodedata import normalize

from lepage.errors import InputError
from lepage.files import PathLike, name_of, read_lines

_END_COMMENT = re.compile(r"\s#(\s[^\t\"]*)?$")
# Written for Excel, to name the separator.
_SEPARATOR_HINTS = ("sep=,", "sep=;")
_QUOTED_BLANKS = re.compile(r'""([\t,;]"")*\s*')
_SAMPLE = 200


def split_cells(line: str, delimiter: str) -> list[str]:
    """The trimmed cells of a row, without the quotes that a spreadsheet puts round them."""
    cells = line.split(delimiter)
    if '"' in line:
        try:
            rows = csv.reader(
                [line.rstrip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True
            )
            cells = next(rows)
        except csv.Error:
            # Between tabs, a quotation mark that does not wrap a whole cell is text.
            if delimiter != "\t":
                return []
    return [*map(str.strip, cells)]


def content_of(line: str, end_comments: bool = True) -> str:
    """The line without its comment; empty if it holds nothing else, or only empty cells."""
    if "#" in line:
        if line.lstrip(" ").startswith("#"):
            return ""
        line = _END_COMMENT.sub("", line) if end_comments else line
    if '"' in line and _QUOTED_BLANKS.fullmatch(line):
        return ""
    return line if line.strip().strip(" \t,;") and line not in _SEPARATOR_HINTS else ""


def content_lines(
    path: PathLike, encoding: str = "utf-8", *, end_comments: bool = True
) -> Iterator[tuple[int, str]]:
    """Numbered lines in composed form, without comments and rows of empty cells."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if content := content_of(line, end_comments):
            yield number, normalize("NFC", content)


def cells_of(line: str, delimiter: str) -> list[str]:
    """A row without empty cells at its end. A space as `delimiter` stands for any run of them."""
    if delimiter == " ":
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    cells = split_cells(line, delimiter) or [line.strip()]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(sample: list[str], spaces: bool, widths: Container[int] | None, name: str) -> str:
    """Tabs, if they are in wide use; else the sign that gives most rows a fitting width."""

    def fitting(sign: str) -> int:
        found = Counter(len(cells_of(line, sign)) for line in sample if sign in line)
        if widths is None:
            return max(found.values(), default=0)
        return sum(count for width, count in found.items() if width in widths)

    if 2 * sum("\t" in line.strip() for line in sample) >= len(sample):
        return "\t"
    commas, semicolons = fitting(","), fitting(";")
    if 2 * max(commas, semicolons) < len(sample):
        return " " if spaces else "\t"
    if commas == semicolons:
        raise InputError(
            f"{name}: both commas and semicolons could divide the cells; use tabs or quotes"
        )
    return "," if commas > semicolons else ";"


def read_rows(
    path: PathLike,
    encoding: str = "utf-8",
    *,
    spaces: bool = False,
    widths: Container[int] | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells, without empty cells at its end.

    One sign divides the cells of the whole file: a tab, a comma, a semicolon or, with `spaces` and
    failing those, a space. `widths`, the numbers of cells to expect, helps to tell which.
    """
    return rows_of(content_lines(path, encoding), name_of(path), spaces=spaces, widths=widths)


def rows_of(
    lines: Iterable[tuple[int, str]],
    name: str,
    *,
    spaces: bool = False,
    widths: Container[int] | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """As `read_rows`, for the `content_lines` of the file with this name."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE))
    delimiter = _delimiter([line for _, line in sample], spaces, widths, name)
    for number, line in chain(sample, lines):
        yield number, cells_of(line, delimiter)
