"""Terms from what people have: word lists, frequency lists, running text and sentences."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from lepage.errors import InputError
from lepage.files import PathLike, name_of, read_text
from lepage.metric.symbols import nfc
from lepage.metric.terms import Term
from lepage.morphology.clustering.notation import words_of
from lepage.rows import content_of, rows_of

Form = Literal["list", "text", "sentences"]
Lines = list[tuple[int, str]]

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,'’ \xa0\u202f]*([eE][-+]?\d+)?[%)]?")
_WORD = r"\p{L}[\p{L}\p{M}]*(?:['\-\u200c\u200d·]\p{L}[\p{L}\p{M}]*)*"
_LONGEST_ENTRY = 4
_MOST_HEADINGS = 5


def text_words(text: str, keep_case: bool = False) -> list[str]:
    """The distinct words of running text: letters, with apostrophes and hyphens between them.

    >>> text_words("The cat's 2 well-fed kittens; the end.")
    ['the', "cat's", 'well-fed', 'kittens', 'end']
    """
    # `re` has no class for combining marks, and would cut Indic and Semitic words apart.
    import regex

    tokens = " ".join(dict.fromkeys(text.split())).replace("’", "'").replace("\xad", "")
    return list(dict.fromkeys(regex.findall(_WORD, nfc(tokens if keep_case else tokens.lower()))))


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_text(lines: Lines) -> bool:
    """Entries of a list are short, and some are one word, with or without numbers beside it."""
    lengths = [
        max(sum(not _is_number(word) for word in words_of(cell)) for cell in line.split("\t"))
        for _, line in lines[:: len(lines) // 1000 + 1]
    ]
    single = sum(length < 2 for length in lengths)
    return 10 * single < len(lengths) or sum(lengths) > _LONGEST_ENTRY * len(lengths)


def _split_off_counts(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Rows of one cell as columns, if nearly all of them start or end with numbers."""

    def cells(line: str) -> list[str]:
        words = words_of(line)
        start = min(before, len(words))
        end = max(start, len(words) - after)
        return [*words[:start], " ".join(words[start:end]), *words[end:]]

    def numbers(places: Iterable[int]) -> int:
        count = 0
        for place in places:
            found = sum(len(row) > count + 1 and _is_number(row[place]) for row in sample)
            if 2 * found <= len(sample) or found < len(sample) - _MOST_HEADINGS:
                break
            count += 1
        return count

    sample = [words_of(row[0]) for _, row in rows[:1000]]
    before = numbers(range(3))
    sample = [row[before:] for row in sample]
    after = numbers(range(-1, -4, -1))
    return [(number, cells(row[0])) for number, row in rows] if before or after else rows


def _list_words(lines: Lines, name: str, column: int | None) -> list[str]:
    rows = list(rows_of(lines, name))
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    if width == 1 and column in (None, 1):
        # Here a comma or a tab divides nothing that the other rows have.
        for number, cells in rows:
            if len(cells) > 1 and not all(map(_is_number, cells[1:])):
                raise InputError(
                    f"{name}, line {number}: more than one cell in a list of single words; put "
                    "each word on a line of its own, or give --text"
                )
    if width == 1:
        rows = _split_off_counts(rows)
        width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    sample = [cells for _, cells in rows[:1000] if len(cells) == width]
    numeric = [
        place
        for place in range(width)
        if width > 1 and 2 * sum(_is_number(cells[place]) for cells in sample) >= len(sample)
    ]
    wordy = [p for p in range(width) if p not in numeric and any(cells[p] for cells in sample)]
    if column is None and len(wordy) != 1:
        raise InputError(
            f"{name} has {width} columns, and {len(wordy) or 'none'} of them could be the words; "
            "choose one with --column, or give --text to take the words of all"
        )
    if column is not None and column > width:
        raise InputError(f"{name} has no column {column}: its rows have {width}")
    place = wordy[0] if column is None else column - 1
    # A header is the first whole row, if it has no number where the others do. Titles precede it.
    whole = next(at for at, (_, cells) in enumerate(rows) if len(cells) >= width)
    counts = [rows[whole][1][p] for p in numeric if p != place]
    headed = counts and not any(map(_is_number, counts)) and whole <= _MOST_HEADINGS
    first = whole + 1 if headed else min(whole, _MOST_HEADINGS) * (place > 0)
    for number, cells in rows[first:]:
        if len(cells) <= place and not all(map(_is_number, filter(None, cells))):
            raise InputError(f"{name}, line {number}: the row has no column {place + 1}")
    return [cells[place] for _, cells in rows[first:] if len(cells) > place and cells[place]]


def numbered_lines(text: str, end_comments: bool = True) -> Lines:
    lines = (content_of(line, end_comments) for line in nfc(text).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def terms_in(
    text: str,
    name: str,
    form: Form | None = None,
    *,
    column: int | None = None,
    keep_case: bool = False,
) -> list[Term]:
    """The terms of a file's text. Without a `form` or a `column`, its look decides."""
    if form == "text":
        return list(text_words(text, keep_case))
    lines = numbered_lines(text, end_comments=form != "sentences")
    if not lines:
        return []
    if form == "sentences" and column is None:
        return [words_of(line.strip()) for _, line in lines]
    if form is None and column is None and _is_text(lines):
        logging.getLogger("lepage").info(
            "%s is read as running text; give --list if each line is one term", name
        )
        return list(text_words(text, keep_case))
    terms = _list_words(lines, name, column)
    return [words_of(term) for term in terms] if form == "sentences" else list(terms)


def read_terms(path: PathLike, encoding: str = "utf-8") -> list[Term]:
    """The words of a list or a text."""
    return terms_in(read_text(path, encoding), name_of(path))
