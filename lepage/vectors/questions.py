"""Analogy questions: Google's and MSR's files, BATS's folders of pairs, and a user's tables."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, permutations
from pathlib import Path
from typing import NamedTuple

from lepage.analogy.equations import equation_of, unknown_last
from lepage.errors import InputError, LimitError
from lepage.files import PathLike, name_of
from lepage.metric.symbols import nfc
from lepage.metric.terms import MAX_TERM
from lepage.vectors.question_rows import Cells, question_rows

MAX_QUESTIONS = 2_000_000

_SUFFIXES = (".txt", ".tsv", ".csv")
_NEVER_QUESTIONS = re.compile(r"(?i)readme|licen[cs]e|copying")
_MARKS = {"?", "x", "X"}
_FORMS = "a row is A, B, C and the answer; or A, B and C alone; or a pair"

OnError = Callable[[InputError], object]


class Question(NamedTuple):
    """`a : b :: c : ?`, the answers that count as right, and where it is tallied."""

    a: str
    b: str
    c: str
    answers: tuple[str, ...] = ()
    category: str = "questions"
    group: str = ""


def alternatives(cell: str) -> tuple[str, ...]:
    """The answers in a cell. A slash divides them, except in the likes of 1/2 and km/h.

    >>> alternatives("dreamed/dreamt"), alternatives("1/2")
    (('dreamed', 'dreamt'), ('1/2',))
    """
    if "/" not in cell:
        return (cell,)
    parts = tuple(filter(None, map(str.strip, cell.split("/"))))
    short = len(parts) < 3 and min(map(len, parts), default=0) < 2
    return (cell,) if short or all(map(str.isdigit, parts)) else parts


def _require_room(count: int, name: str) -> None:
    if count > MAX_QUESTIONS:
        raise LimitError(
            f"{name} makes more than {MAX_QUESTIONS:,} questions, the limit; "
            "n pairs of one category make n(n - 1)"
        )


def _terms(cells: Cells, width: int, posed: bool) -> Cells:
    if posed and len(cells) == 3 and all(cells):
        cells = (*cells, "?")
    if len(cells) != width or not all(cells):
        raise InputError(f"{sum(map(bool, cells))} terms, where other lines have {width}")
    if len("".join(cells)) > MAX_TERM:
        words = cells if width == 3 else cells[:-1] + alternatives(cells[-1])
        if max(map(len, words)) > MAX_TERM:
            raise InputError(f"a term has more than {MAX_TERM:,} characters")
    if posed and (equation := equation_of(list(cells))):
        return unknown_last(*equation)
    if cells[3:] == ("?",):
        raise InputError("no answer, where other lines have one")
    return cells


def _read_file(path: PathLike, encoding: str, group: str, on_error: OnError) -> list[Question]:
    name, category = name_of(path), "questions" if path == "-" else Path(path).stem
    rows = question_rows(path, encoding, category, MAX_QUESTIONS + 1)
    _require_room(len(rows), name)
    if not rows:
        raise InputError(f"{name} holds no questions; {_FORMS}")
    width = Counter(len(cells) for _, _, cells in rows).most_common(1)[0][0]
    if width not in (2, 3, 4):
        raise InputError(
            f"{name} has {width} column{'s' * (width > 1)}; {_FORMS}. With more, add a header "
            "that names the columns A, B, C, D and category"
        )
    # An x is a word like any other, unless the file is one of equations, each with its unknown.
    posed = width == 4 and all(len(cells) != 4 or _MARKS & {*cells} for _, _, cells in rows)
    sound, stand_ins = [], []
    for number, category, cells in rows:
        try:
            sound.append((category, _terms(cells, width, posed)))
        except InputError as error:
            instead = on_error(InputError(f"{name}, line {number}: {error}"))
            if isinstance(instead, Question):
                stand_ins.append((len(sound), instead))
    if width == 2:
        return _from_pairs(sound, group, name)
    # Google's set marks its syntactic sections as gram1 to gram9.
    syntactic = {category: bool(re.match(r"gram\d", category)) for category in dict(sound)}
    groups = dict.fromkeys(syntactic, group)
    if not group and any(syntactic.values()):
        groups = {name: ("semantic", "syntactic")[marked] for name, marked in syntactic.items()}
    made = (
        Question(a, b, c, alternatives(d[0]) if d else (), category, groups[category])
        for category, (a, b, c, *d) in sound
    )
    questions: list[Question] = []
    for earlier, (place, instead) in enumerate(stand_ins):
        questions += [*islice(made, place + earlier - len(questions)), instead]
    return [*questions, *made] if sound else []


def _from_pairs(rows: list[tuple[str, Cells]], group: str, name: str) -> list[Question]:
    """Each pair of a category as the example for each other, as in BATS."""
    pairs: dict[str, dict[tuple[str, tuple[str, ...]], None]] = {}
    for category, (first, second) in rows:
        pairs.setdefault(category, {})[first, alternatives(second)] = None
    _require_room(sum(len(found) * (len(found) - 1) for found in pairs.values()), name)
    return [
        Question(a, examples[0], c, answers, category, group)
        for category, found in pairs.items()
        for (a, examples), (c, answers) in permutations(found, 2)
    ]


def _raise(error: InputError) -> None:
    raise error


def read_questions(
    source: PathLike, encoding: str = "utf-8", on_error: OnError = _raise
) -> list[Question]:
    """The questions of a file, or of the files below a folder, whose subfolders are groups.

    A bad line is an error, or is left out if `on_error` takes the error and returns. If that
    returns a `Question`, it takes the line's place, except among pairs.
    """
    questions: list[Question] = []
    if source == "-" or not os.path.isdir(source):  # noqa: PTH112 (never raises)
        questions = _read_file(source, encoding, "", on_error)
    else:
        for path in sorted(Path(source).rglob("*")):
            parts = path.relative_to(source).parts
            hidden = any(part.startswith(".") for part in parts)
            if path.suffix.lower() in _SUFFIXES and not (
                hidden or _NEVER_QUESTIONS.match(path.name)
            ):
                questions += _read_file(path, encoding, "/".join(parts[:-1]), on_error)
                _require_room(len(questions), name_of(source))
    if not questions:
        raise InputError(f"{name_of(source)} holds no questions; {_FORMS}")
    return questions


def as_questions(items: Iterable[Sequence[object]]) -> list[Question]:
    """Questions from tuples in the order of `Question`, where one answer may be a plain string."""
    questions = []
    for item in items:
        if isinstance(item, str) or not isinstance(item, Sequence) or not 4 <= len(item) <= 6:
            raise InputError(f"a question is (a, b, c, answer), not {item!r:.80}")
        a, b, c, given, *names = item
        answers = list(given) if isinstance(given, list | tuple | set) else [given]
        if not all(isinstance(word, str) for word in (a, b, c, *answers, *names)):
            raise InputError(f"a question consists of strings, unlike {item!r:.80}")
        terms = nfc(str(a)), nfc(str(b)), nfc(str(c))
        questions.append(Question(*terms, tuple(map(nfc, map(str, answers))), *map(str, names)))
    return questions
