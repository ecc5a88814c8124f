"""Readers of tables with numbers: similarity ratings, and shares such as a census gives."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable

from lepage.errors import InputError
from lepage.files import PathLike, name_of
from lepage.vectors.probes.lists import Row, bad_line, below, named_columns, number, table
from lepage.vectors.probes.lookup import some

_COUNTER = re.compile(r"(?i)(|id|index|row|no\.?|nr\.?|#)")
_NO_VALUE = re.compile(r"(?i)|n/?a|nan|null|none|-?inf(inity)?|#\w.*|[-–?.]+")
_MOST_HEADINGS = 5


def _heading(above: list[list[str]], data: list[str]) -> tuple[list[str], int]:
    """The column names among the rows above the first sound one, and where the data begin.

    Below the names, only a row of units is passed over. Any other row there has lost its number,
    and so has one whose "names" are the likes of n/a; such a row must be refused, not dropped.
    """
    wide = [n for n, cells in enumerate(above) if len(cells) >= len(data)]
    if not wide:
        return [], next((n for n, cells in enumerate(above) if len(cells) > 1), len(above))
    named = next((n for n in wide if named_columns(above[n])), wide[0])
    if _NO_VALUE.fullmatch(above[named][_numeric(data)[-1]]):
        return [], named
    units = named + 1 < len(above) and not above[named + 1][0]
    return above[named], named + 1 + units


def _split(
    path: PathLike, encoding: str, is_data: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], list[Row]]:
    """The column names, if there are any, and the rows of data, without a column of row numbers."""
    rows = table(path, encoding, range(2, 100))
    first = next((n for n, (_, cells) in enumerate(rows[:_MOST_HEADINGS]) if is_data(cells)), None)
    if first is None:
        line, cells = rows[min(1, len(rows) - 1)]
        raise bad_line(path, line, f"expected {expected}, not {' | '.join(cells)!r:.60}")
    names, start = _heading([cells for _, cells in rows[:first]], rows[first][1])
    rows = below(rows, start, path)
    if names and _COUNTER.fullmatch(names[0]):
        return names[1:], [(line, cells[1:]) for line, cells in rows]
    return names, rows


def _column(names: list[str], wanted: str, path: PathLike) -> int:
    lower = [name.lower() for name in names]
    if wanted.lower() not in lower:
        has = f"its columns are {some(names)}" if names else "it has no row of column names"
        raise InputError(f"{name_of(path)} has no column {wanted!r}; {has}")
    return lower.index(wanted.lower())


def _numeric(cells: list[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if number(cell) is not None]


def _value(row: Row, place: int, width: int, path: PathLike) -> float:
    line, cells = row
    value = number(cells[place]) if place < len(cells) else None
    if value is None:
        raise bad_line(path, line, f"expected a number in column {place + 1}")
    if len(cells) > width:
        raise bad_line(path, line, "too many cells; put quotes round a cell that holds a comma")
    return value


def _is_rated(cells: list[str]) -> bool:
    return len(cells) > 2 and bool(_numeric(cells))


def read_ratings(
    path: PathLike, encoding: str = "utf-8", column: str | None = None
) -> tuple[tuple[str, str, float], ...]:
    """Rows of two words and a rating: the first number beside them, or the named column."""
    names, rows = _split(path, encoding, _is_rated, "two words and a rating")
    words = [place for kind, _, place in named_columns(names) if not kind]
    words = words if len(words) == 2 else [0, 1]
    numeric = [place for place in _numeric(rows[0][1]) if place not in words] or [2]
    place = numeric[0] if column is None else _column(names, column, path)
    if column is None and len(numeric) > 1:
        if not names:
            raise bad_line(path, rows[0][0], "several numbers; name the columns in a first row")
        logging.getLogger("lepage").info(
            "%s: the rating is the column %r; --column chooses another", name_of(path), names[place]
        )
    ratings = []
    for line, cells in rows:
        rating = _value((line, cells), place, len(names) or len(rows[0][1]), path)
        if len(cells) <= max(words) or not all(cells[word] for word in words):
            raise bad_line(path, line, "expected two words beside the rating")
        ratings.append((cells[words[0]], cells[words[1]], rating))
    return tuple(ratings)


def _of_year(rows: list[Row], place: int, year: int | None, path: PathLike) -> list[Row]:
    years = [int(_value(row, place, len(row[1]), path)) for row in rows]
    if year is None:
        year = max(years)
        logging.getLogger("lepage").info("the shares are those of %d; --year chooses another", year)
    if year not in years:
        known = ", ".join(map(str, sorted(set(years))))
        raise InputError(f"{name_of(path)} has no rows for {year}; its years are {known:.300}")
    return [row for row, own in zip(rows, years, strict=True) if own == year]


def _is_shared(cells: list[str]) -> bool:
    return 0 < len(_numeric(cells)) < len(cells)


def read_shares(
    path: PathLike, encoding: str = "utf-8", column: str | None = None, year: int | None = None
) -> dict[str, float]:
    """Each word's share, from the named column or the only one of numbers.

    Of a table with a column of years, one year is read: by default the last.
    """
    names, rows = _split(path, encoding, _is_shared, "a word and a share")
    dated = next((n for n, name in enumerate(names) if re.search(r"(?i)\byear\b", name)), None)
    if dated is not None:
        rows = _of_year(rows, dated, year, path)
    elif year is not None:
        raise InputError(f"{name_of(path)} has no column of years")
    sound = (cells for _, cells in rows[:_MOST_HEADINGS] if _is_shared(cells))
    first = max(sound, key=lambda cells: len(_numeric(cells)), default=rows[0][1])
    numeric = [place for place in _numeric(first) if place != dated]
    if column is None and len(numeric) != 1:
        choices = some([names[place] for place in numeric if place < len(names)]) or "a first row"
        raise InputError(
            f"{name_of(path)}: say which column has the share with --column: {choices}"
        )
    place = numeric[0] if column is None else _column(names, column, path)
    word = next((n for n, cell in enumerate(first) if number(cell) is None), 0)
    shares: dict[str, float] = {}
    for line, cells in rows:
        share = _value((line, cells), place, len(names) or len(first), path)
        if word >= len(cells) or not cells[word]:
            raise bad_line(path, line, "expected a word beside the share")
        if shares.setdefault(cells[word], share) != share:
            raise bad_line(path, line, "expected one share for each word")
    return shares
