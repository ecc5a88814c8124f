"""The rows of a file of questions, told from its titles, headers and category lines."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice

from lepage.analogy.equations import split_proportion
from lepage.errors import InputError
from lepage.files import PathLike, name_of
from lepage.rows import cells_of, content_lines, rows_of

Cells = tuple[str, ...]
Row = tuple[int, str, Cells]
"""A line's number, its category and its terms."""

_ROLES = {
    "a": r"a|(word|term|w)[ _]?[1a]|first|source",
    "b": r"b|a[*']|(word|term|w)[ _]?[2b]|second",
    "c": r"c|(word|term|w)[ _]?[3c]|third",
    "d": r"d|x|b[*']|(word|term|w)[ _]?[4d]|fourth|target|gold|solution|result|correct|expected"
    r"|((correct|right|expected|gold)[ _])?answers?",
    "category": r"category|type|relation|section|group|tag|features",
}
# Names that say that a row is a header, but leave the columns to their order.
_PART = (
    r"(word|term|source|target|input|output|example|model|query|question|answer|lemma|form|base"
    r"|stem|root|inflected|derived|singular|plural|infinitive|present|past|tense|verb|noun)"
)
_NAME = re.compile(rf"(?i){_PART}([ _-]{_PART})*([ _]?[1-4a-d])?")
_STARRED = re.compile(r"(?i)a a([*'′]|[ _]?(star|prime)) b b\1")
_NUMBERED = re.compile(r"[^\W\d_]{3,}[ _]?[1-4]")
_CATEGORY = re.compile(r"\s*\"?:(\s+\S|\w)")
_PAIR_SIGNS = (":", "->", "→", "=>")
_TITLES = 5
_SAMPLE = 200


def _notice(name: str, number: int, message: str) -> None:
    logging.getLogger("lepage").info("%s, line %d: %s", name, number, message)


def _named_columns(cells: Cells) -> dict[str, int]:
    found: dict[str, int] = {}
    for place, cell in enumerate(cells):
        for role, pattern in _ROLES.items():
            if re.fullmatch(pattern, cell, re.IGNORECASE):
                found.setdefault(role, place)
    return found


def _are_names(cells: list[str], later: list[Cells]) -> bool:
    """Whether cells are usual names of columns, or numbered ones above words without digits."""
    if all(map(_NAME.fullmatch, cells)) or _STARRED.fullmatch(" ".join(cells)):
        return True
    numbered = sum(bool(_NUMBERED.fullmatch(cell)) for cell in cells)
    digits = any(_NUMBERED.fullmatch(cell) for row in later for cell in row)
    return numbered >= max(2, len(cells) - 1) and bool(later) and not digits


def _columns(cells: Cells, later: list[Cells], name: str) -> dict[str, int] | None:
    """Where a header puts each term and the category; None if the row is not a header."""
    found = _named_columns(cells)
    if found.keys() - {"category"} == {"a", "d"} and len(cells) == len(found):
        found["b"] = found.pop("d")
    whole = {"a", "b", "c"} <= found.keys() or (len(cells) == len(found) and "d" not in found)
    if whole and {"a", "b"} <= found.keys():
        return found
    category = {role: place for role, place in found.items() if role == "category"}
    places = [place for place, cell in enumerate(cells) if cell and place not in category.values()]
    if 2 <= len(places) <= 4 and _are_names([cells[place] for place in places], later):
        if len(places) == 4:  # a column named as the answer may stand anywhere
            places.sort(key=lambda place: cells[place].lower() == "answer")
        return dict(zip("abcd", places, strict=False)) | category
    if len(cells) == len(found) > 3:
        raise InputError(f"{name}: the header must name the columns A, B and C")
    return None


def _stands_out(cells: Cells, later: list[Cells]) -> bool:
    """Whether a first row looks like a header in ways that a question might too."""
    if len(cells) == 4 and cells[:2] == cells[2:]:
        return True
    capitals = any(cell[:1].isupper() for row in later for cell in row)
    return bool(later) and "".join(cells)[:1].isupper() and not capitals


def _spelled_out(cells: list[str]) -> Cells:
    """The terms of a row, which may be a proportion or a pair with a sign between its words."""
    if len(cells) == 1 and "\xa0" in cells[0]:  # as pasted from a web page
        cells = cells[0].split()
    if len(cells) == 3 and cells[1] in _PAIR_SIGNS:
        return cells[0], cells[2]
    line = " ".join(cells)
    if len(cells) == 1 and re.fullmatch(r"[^\s:]+:[^\s:]+", line):
        return tuple(line.split(":"))
    signs = line.count(":") > 1 and (len(cells) == 1 or "::" in cells or "=" in cells)
    if signs and (terms := split_proportion(line)):
        # A last x is the unknown, unless the question is about single letters.
        unknown = terms[3:] in (["x"], ["X"]) and len(terms[2]) > 1 and "?" not in terms
        return (*terms[:3], "?") if unknown else tuple(terms)
    return tuple(cells)


def _categorised(path: PathLike, encoding: str, category: str) -> Iterator[Row]:
    starts: list[tuple[int, str]] = []

    def questions() -> Iterator[tuple[int, str]]:
        """Category lines have no say in what divides the cells."""
        for number, line in content_lines(path, encoding):
            if ":" in line and _CATEGORY.match(line):
                title = " ".join(cells_of(line.rstrip(" ,;"), "\t"))
                starts.append((number, " ".join(title[1:].split())))
            else:
                yield number, line

    passed = 0
    for number, cells in rows_of(questions(), name_of(path), spaces=True):
        while passed < len(starts) and starts[passed][0] < number:
            category, passed = starts[passed][1], passed + 1
        yield number, category, _spelled_out(cells)


def _below(header: Cells, columns: dict[str, int], rows: Iterator[Row]) -> Iterator[Row]:
    """A blank category repeats the one above, as a spreadsheet's merged cells do."""
    section, current = None, ""
    for number, category, cells in rows:
        if category != section:
            section = current = category
        if cells != header:  # files joined end to end repeat it
            named = {role: "".join(cells[place : place + 1]) for role, place in columns.items()}
            current = named.get("category") or current
            terms = tuple(named[role] for role in "abcd" if role in named)
            yield number, current, terms[:3] if terms[3:] == ("",) else terms


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    blank = {place for place, cell in enumerate(rows[0][2]) if not cell}
    blank -= {n for n in blank if any("".join(cells[n : n + 1]) for _, _, cells in rows)}
    if not blank:
        return rows
    return [
        (number, category, tuple(cell for n, cell in enumerate(cells) if n not in blank))
        for number, category, cells in rows
    ]


def _are_counted(sample: list[Cells]) -> bool:
    """Whether the first column numbers the rows, and is no term such as the 1 of 1 : one."""
    firsts = ["".join(cells[:1]) for cells in sample]
    counts = ([str(start + n) for n in range(len(sample))] for start in (0, 1))
    words = all(len(cells) > 3 and not any(map(str.isdigit, cells[1:])) for cells in sample)
    return len(sample) > 1 and words and firsts in counts


def question_rows(path: PathLike, encoding: str, category: str, most: int) -> list[Row]:
    """Up to `most` rows of terms, in `category` until the file names another."""
    name, rows = name_of(path), _categorised(path, encoding, category)
    head = list(islice(rows, _SAMPLE))
    titles = next((n for n, row in enumerate(head[: _TITLES + 1]) if len(row[2]) > 1), 0)
    for number, _, _ in head[:titles]:
        _notice(name, number, "read as a heading")
    if not (head := head[titles:]):
        return []
    (number, section, first), later = head[0], [cells for _, _, cells in head[1:]]
    if columns := _columns(first, later, name):
        _notice(name, number, "read as a heading")
        if len(first) == len(columns) + 1 and first[-1] and columns.keys() == set("abc"):
            _notice(name, number, "only A, B and C are read; name a column D to score its answers")
        return list(islice(_below(first, columns, chain(head[1:], rows)), most))
    found = _without_blank_columns(list(islice(chain(head, rows), most)))
    if _are_counted([cells for _, _, cells in found[:_SAMPLE]]):
        _notice(name, number, "the first column is read as row numbers")
        return [(number, category, cells[1:]) for number, category, cells in found]
    if section == category and _stands_out(first, later):
        _notice(name, number, "read as words to ask about; if it is a heading, start it with #")
    return found
