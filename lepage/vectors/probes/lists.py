"""Readers of word lists, pairs, synonym questions and association tests."""

from __future__ import annotations

import json
import logging
import math
import os
import re
from collections.abc import Container, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

from lepage.errors import InputError
from lepage.files import PathLike, name_of, read_text
from lepage.rows import read_rows
from lepage.vectors.probes.lookup import Pair, Words

Row: TypeAlias = tuple[int, list[str]]

_HEADING = re.compile(
    r"(?i)(?:(word|term|token|target|prompt|question|occupation)|(choice|option|distractor|)"
    r"|((?:right |correct )?answer))s?[ _]?(\d*|[a-e])"
)
_ASIDE = re.compile(r"(?i)(note|remark|comment)s?|gloss")
_WORD, _CHOICE, _ANSWER = range(3)
_ALTERNATIVES = re.compile(r"[^\d/]{2,}(/[^\d/]{2,})+")
_WEAT_KEYS = (
    ("first_target", "second_target", "first_attribute", "second_attribute"),
    ("targ1", "targ2", "attr1", "attr2"),
    ("X", "Y", "A", "B"),
)


class WeatLists(NamedTuple):
    """Two lists of target words and two of attribute words, and a name for each."""

    names: Words
    lists: tuple[Sequence[str], ...]


def number(cell: str) -> float | None:
    """The cell's value, if it is a finite number; it may have a decimal comma or be a percentage.

    >>> number("7,5"), number("25 %"), number("nan")
    (7.5, 0.25, None)
    """
    cell = normalize("NFKC", cell)
    try:
        value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value / (100 if cell.endswith("%") else 1) if math.isfinite(value) else None


def bad_line(path: PathLike, line: int, problem: str) -> InputError:
    return InputError(f"{name_of(path)}, line {line}: {problem}")


def table(
    path: PathLike, encoding: str, widths: Container[int] | None = None, spaces: bool = True
) -> list[Row]:
    """The rows of a file that has some."""
    rows = list(read_rows(path, encoding, spaces=spaces, widths=widths))
    if not rows:
        raise InputError(f"{name_of(path)} is empty")
    return rows


def below(rows: list[Row], first: int, path: PathLike) -> list[Row]:
    """The rows from the first of the data on, with a notice of what is passed over."""
    for line, cells in rows[:first]:
        logging.getLogger("lepage").info(
            "%s, line %d: read as a heading: %.60s", name_of(path), line, " | ".join(cells)
        )
    return rows[first:]


def named_columns(cells: list[str]) -> list[tuple[int, str, int]]:
    """The kind, number and place of the columns with usual names: words, choices, the answer.

    >>> [place for *_, place in named_columns(["answer", "Word 2", "notes", "word1"])]
    [3, 1, 0]
    """
    found = [(_HEADING.fullmatch(cell), place) for place, cell in enumerate(cells)]
    # A bare letter names a choice only in a row that is wide enough for a question.
    lettered = len(cells) > 2
    answered = any(match and match[3] for match, _ in found)
    return sorted(
        (_WORD if match[1] else _ANSWER if match[3] else _CHOICE, match[4].lower(), place)
        for match, place in found
        if match and cells[place]
        if any(match.groups()[:3])
        or (lettered and (cells[place].isupper() or (answered and cells[place] in "abcde")))
    )


def _body(rows: list[Row], path: PathLike) -> tuple[list[Row], bool]:
    """The rows below any title and column names, and whether a last column is named as the answer.

    Where the columns have the usual names, those alone are kept, and put in the usual order.
    """
    titles = next((n for n, (_, cells) in enumerate(rows[:4]) if " " not in "".join(cells[:1])), 0)
    wide = next((n for n, (_, cells) in enumerate(rows[:4]) if len(cells) > 1), None)
    first = titles if wide is None else min(titles, wide)
    if wide is not None and _WORD in (kind for kind, *_ in named_columns(rows[wide][1])):
        first = wide
    names = rows[first][1]
    columns = named_columns(names)
    has_word = bool(columns) and columns[0][0] == _WORD
    counted = all(number(cell) is not None for _, row in rows[first + 1 :] for cell in row[1:])
    familiar = 2 * (len(columns) + sum(bool(_ASIDE.fullmatch(name)) for name in names)) > len(names)
    if not has_word or first + 1 == len(rows) or not (familiar or counted):
        return below(rows, 0 if wide is None else first, path), False
    places = [place for *_, place in columns]
    body = [
        (line, [cells[place] for place in places if place < len(cells)] + cells[len(names) :])
        for line, cells in below(rows, first + 1, path)
    ]
    return body, columns[-1][0] == _ANSWER


def _is_json(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".json")


def _json(path: PathLike, encoding: str) -> Any:
    try:
        return json.loads(read_text(path, encoding))
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"not JSON ({error.msg})") from None
    except (RecursionError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{name_of(path)} is not a JSON list of words") from None


def _strings(value: Any, path: PathLike, shape: str) -> Words:
    if not value or not isinstance(value, list) or not all(isinstance(v, str) for v in value):
        raise InputError(f"{name_of(path)} must hold {shape}, not {value!r:.60}")
    return tuple(value)


def _without_numbers(rows: list[list[str]]) -> list[list[str]]:
    """The one column of words, if all else is counts after it or ranks before it."""
    spaced = [cells[0].rsplit(" ", 1) if len(cells) == 1 else cells for cells in rows]
    if all(len(cells) == 2 and number(cells[1]) is not None for cells in spaced):
        rows = spaced
    for place in (0, 1):
        others = (cell for cells in rows for cell in cells[:place] + cells[place + 1 :])
        if all(number(cell) is not None for cell in others):
            return [cells[place : place + 1] for cells in rows]
    return rows


def read_words(path: PathLike, encoding: str = "utf-8") -> Words:
    """The words of a JSON list or a table. Columns of numbers, such as counts, are left out."""
    if _is_json(path):
        items = _json(path, encoding)
        if isinstance(items, list):
            items = [item[0] if isinstance(item, list) and item else item for item in items]
        return _strings(items, path, "a list of words")
    rows = [cells for _, cells in _body(table(path, encoding, spaces=False), path)[0]]
    rows = [rows[0][0].split(" ")] if len(rows) == 1 == len(rows[0]) else _without_numbers(rows)
    if not any(map(any, rows)):
        raise InputError(f"{name_of(path)} holds no words")
    return tuple(cell for cells in rows for cell in cells if cell)


def read_pairs(path: PathLike, encoding: str = "utf-8") -> tuple[Pair, ...]:
    """The pairs of a JSON list, of two columns, or of `a : b` lines.

    Where the second word lists alternatives as BATS does (`dreamed/dreamt`), the first is taken.
    """
    if _is_json(path):
        items, shape = _json(path, encoding), "a list of pairs of words"
        items = items if isinstance(items, list) and items else [items]
        found = [_strings(item, path, shape) for item in items]
        if odd := [pair for pair in found if len(pair) != 2]:
            raise InputError(f"{name_of(path)} must hold {shape}, not {list(odd[0])!r:.60}")
        return tuple((a, b) for a, b in found)
    pairs = []
    for line, cells in _body(table(path, encoding, (2, 3)), path)[0]:
        if len(cells) != 2 and "".join(cells).count(":") == 1:
            cells = [side.strip() for side in " ".join(cells).split(":")]
        if len(cells) != 2 or not all(cells):
            raise bad_line(path, line, f"expected two words, not {' | '.join(cells)!r:.60}")
        a, b = cells
        pairs.append((a, b.partition("/")[0] if _ALTERNATIVES.fullmatch(b) else b))
    return tuple(pairs)


def _keyed(cells: list[str]) -> int | None:
    """The choice that a row's last cell names: by repeating it, by its letter or by its number."""
    *choices, key = cells[1:]
    for names in (choices, "abcdefgh", "ABCDEFGH", "12345678"):
        if len(choices) > 1 and key in (fitting := list(names)[: len(choices)]):
            return fitting.index(key)
    return None


def read_questions(path: PathLike, encoding: str = "utf-8") -> tuple[Words, ...]:
    """Rows of a word and its choices, as (word, right choice, wrong choices...).

    The right choice is the first, unless a column is named as the answer, or the last cell of
    most rows names it.
    """
    rows, answer_is_last = _body(table(path, encoding, range(3, 11)), path)
    if all("|" in "".join(cells) for _, cells in rows):
        rows = [(n, [cell.strip() for cell in " ".join(cells).split("|")]) for n, cells in rows]
    for line, cells in rows:
        if len(cells) < 3 or not all(cells):
            raise bad_line(path, line, "expected a word and two or more choices")
    keys = [_keyed(cells) for _, cells in rows]
    if 2 * keys.count(None) >= len(keys):
        return tuple((c[0], c[-1], *c[1:-1]) if answer_is_last else tuple(c) for _, c in rows)
    questions = []
    for (line, (word, *choices, last)), key in zip(rows, keys, strict=True):
        if key is None:
            raise bad_line(path, line, f"the answer {last!r:.40} names none of the choices")
        questions.append((word, choices.pop(key), *choices))
    return tuple(questions)


def _json_test(test: Any, path: PathLike) -> WeatLists:
    keys = next((k for k in _WEAT_KEYS if isinstance(test, dict) and set(k) <= set(test)), None)
    if keys is None:
        raise InputError(f"{name_of(path)}: each test needs the keys {', '.join(_WEAT_KEYS[0])}")
    names, lists = [], []
    for key in keys:
        part = test[key] if isinstance(test[key], dict) else {"words": test[key]}
        names.append(str(part.get("name", part.get("category", key))))
        words = part.get("words", part.get("examples"))
        lists.append(_strings(words, path, f"a list of words under {key}"))
    return WeatLists(tuple(names), tuple(lists))


def read_weat(path: PathLike, encoding: str = "utf-8") -> tuple[WeatLists, ...]:
    """The tests of a JSON file; or one test, from four columns under their names."""
    if _is_json(path):
        tests = _json(path, encoding)
        tests = tests if isinstance(tests, list) and tests else [tests]
        return tuple(_json_test(test, path) for test in tests)
    rows = table(path, encoding, range(1, 6))
    rows = below(rows, next((n for n, row in enumerate(rows[:4]) if len(row[1]) > 1), 0), path)
    if len(names := rows[0][1]) > 4:
        aside = {place for place, name in enumerate(names) if _ASIDE.fullmatch(name)}
        rows = [(n, [c for at, c in enumerate(cells) if at not in aside]) for n, cells in rows]
    for place, (line, cells) in enumerate(rows):
        if len(cells) > 4 or (place == 0 and len(cells) < 4):
            raise bad_line(
                path, line, "expected four named columns: two of targets, then two of attributes"
            )
    columns = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    lists = tuple(tuple(filter(None, column[1:])) for column in columns)
    return (WeatLists(tuple(rows[0][1]), lists),)
