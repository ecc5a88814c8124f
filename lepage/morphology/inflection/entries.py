"""Lexicon files as UniMorph and SIGMORPHON publish them, and as people type and save them."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import fmean
from typing import NamedTuple

from lepage.errors import InputError, LepageError, LimitError
from lepage.files import PathLike, name_of
from lepage.morphology.inflection.letters import checked_word
from lepage.morphology.inflection.tags import features_of
from lepage.rows import cells_of, content_lines, read_rows

MAX_ROWS = 5_000_000
MAX_TAG = 1000
COLUMNS = ("lemma", "form", "tag")

_SAMPLE, _HEADINGS, _NOTICES = 200, 5, 5
_NAMES = {
    "lemma": re.compile(r"lemmas?|lemmata|lexeme|base( form)?|citation form|headword"),
    "form": re.compile(r"((inflected|word|surface|target)[ _]?)?forms?|inflection|inflected|word"),
    "tag": re.compile(r"tags?|feat(ure)?s|msd|morph(ology)?|analysis|labels?"),
}
_TAG_LIKE = re.compile(r".*[;=].*|[A-Z\d][A-Z\d.,+_/()|-]*")

Row = tuple[int, list[str]]
Picker = Callable[[list[str]], list[str]]


class Entry(NamedTuple):
    """One row of a lexicon."""

    lemma: str
    form: str
    tag: str


class Line(NamedTuple):
    """A question of a batch, with what it does not give left empty; and what is wrong with it."""

    number: int
    entry: Entry
    error: LepageError | None = None


def checked_tag(tag: object) -> str:
    """The trimmed tag, if it has a feature and is within the limits."""
    checked = checked_word(tag, "tag", longest=MAX_TAG)
    features_of(checked)
    return checked


def checked_entry(row: object) -> Entry:
    if isinstance(row, str) or not isinstance(row, Iterable) or len(cells := [*row]) != 3:
        raise InputError(f"a row is a lemma, a form and a tag, not {row!r:.80}")
    lemma, form, tag = cells
    return Entry(checked_word(lemma, "lemma"), checked_word(form, "form"), checked_tag(tag))


def _delimiter(lines: Sequence[str], width: int) -> str:
    """A header's sign, or the first that gives most lines enough cells. Tags hold later ones."""
    for sign in "\t,;":
        if any(_header(cells_of(line, sign)) for line in lines[:_HEADINGS]):
            return sign
    for sign in "\t, ;":
        rows = [cells_of(line, sign) for line in lines if sign != " " or ';"' not in line]
        fitting = (
            len(cells) == width if sign == " " else len(cells) >= width and ";" not in cells[0]
            for cells in rows
        )
        if 2 * sum(fitting) >= len(lines):
            return sign
    return "\t"


def _header(cells: list[str]) -> dict[str, int]:
    """The column of each name that the cells hold, if they name the lemma and the tag."""
    found = {
        name: place
        for place, cell in reversed([*enumerate(cells)])
        for name, pattern in _NAMES.items()
        if pattern.fullmatch(cell.lower())
    }
    return found if "lemma" in found and "tag" in found else {}


def _tell_header(path: PathLike, number: int) -> None:
    logging.getLogger("lepage").info("%s, line %d: read as a header", name_of(path), number)


def _rows(
    path: PathLike, encoding: str, width: int
) -> tuple[dict[str, int], list[Row], Iterator[Row], str]:
    """The header, the first rows after it, the other rows, and the sign between cells."""
    lines = content_lines(path, encoding)
    first = list(islice(lines, _SAMPLE))
    sign = _delimiter([line for _, line in first], width)
    sample = [(number, cells_of(line, sign)) for number, line in first]
    header: dict[str, int] = {}
    # A header may follow a title, or stand alone.
    for place, (number, cells) in enumerate(sample[:_HEADINGS]):
        if header := _header(cells):
            _tell_header(path, number)
            del sample[: place + 1]
            break
    return header, sample, ((number, cells_of(line, sign)) for number, line in lines), sign


def _overlap(lemma: str, cell: str) -> float:
    """The share of the lemma's pairs of letters that the cell has."""
    pairs = set(pairwise(f" {lemma} "))
    return len(pairs & set(pairwise(f" {cell} "))) / len(pairs)


def _order(sample: list[Row], name: str) -> tuple[str, ...]:
    """After the lemma, the column that looks like tags, or else the one that is less like it."""
    rows = [cells for _, cells in sample if len(cells) >= 3]
    if not rows:
        raise InputError(
            f"{name} holds no row of a lemma, a form and a tag, with tabs or commas between them"
        )
    tag_like = [fmean(bool(_TAG_LIKE.fullmatch(row[k])) for row in rows) for k in range(3)]
    overlap = [fmean(_overlap(row[0], row[k]) for row in rows) for k in range(3)]
    if tag_like[0] < max(tag_like[1:]) or tag_like[0] < 0.5 or max(overlap[1:]) > 0.3:
        for lead in (tag_like[2] - tag_like[1], 2 * (overlap[1] - overlap[2])):
            if abs(lead) >= 0.4:
                return COLUMNS if lead > 0 else ("lemma", "tag", "form")
    raise InputError(
        f"{name} does not show which column has the forms and which the tags; add a header, or "
        "say so with --columns lemma,form,tag or --columns lemma,tag,form"
    )


def _places(columns: str | Sequence[str]) -> dict[str, int]:
    names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
    if any(names.count(name) != 1 for name in COLUMNS):
        raise InputError(f"the columns must name lemma, form and tag once each, not {columns!r}")
    return {name: names.index(name) for name in COLUMNS}


def _picker(places: Sequence[int], widest: int | None) -> Picker:
    def pick(cells: list[str]) -> list[str]:
        if widest is not None and len(cells) > widest:
            raise InputError("too many cells; put quotes round a tag that holds the separator")
        return [cells[place] if place < len(cells) else "" for place in places]

    return pick


def read_entries(
    path: PathLike, encoding: str = "utf-8", columns: str | Sequence[str] | None = None
) -> list[Entry]:
    """The rows of a lexicon. One that cannot be read is left out, with a notice of its line.

    `columns` names the columns in order, where neither a header nor the rows show it.
    """
    name, log = name_of(path), logging.getLogger("lepage")
    header, sample, rest, sign = _rows(path, encoding, len(COLUMNS))
    places = _places(columns or _order(sample, name)) if columns or len(header) < 3 else header
    # Only tabs cannot be part of a tag, so only they can set off further columns unannounced.
    pick = _picker(
        [places[column] for column in COLUMNS], None if sign == "\t" or header or columns else 3
    )
    entries: list[Entry] = []
    problems: list[str] = []
    for number, cells in chain(sample, rest):
        try:
            entries.append(checked_entry(pick(cells)))
        except LepageError as error:
            problems.append(f"{name}, line {number}: {error}")
        if len(entries) + len(problems) > MAX_ROWS:
            raise LimitError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit")
    if len(problems) > len(entries):
        raise InputError(f"{problems[0]}; most rows cannot be read")
    if not entries:
        raise InputError(f"{name} holds no row of a lemma, a form and a tag")
    for problem in problems[:_NOTICES]:
        log.warning("%s; the row is left out", problem)
    if len(problems) > _NOTICES:
        log.warning("%s: %d more rows are left out", name, len(problems) - _NOTICES)
    return entries


def _line(number: int, cells: list[str], pick: Picker, names: Sequence[str]) -> Line:
    given = dict.fromkeys(COLUMNS, "") | {names[0]: cells[0]}
    try:
        given |= zip(names, pick(cells), strict=True)
        for name in names:
            given[name] = (
                checked_tag(given[name]) if name == "tag" else checked_word(given[name], name)
            )
    except LepageError as error:
        return Line(number, Entry(**given), error)
    return Line(number, Entry(**given))


def read_questions(path: PathLike, encoding: str, known_tags: Iterable[str]) -> Iterator[Line]:
    """Lines of a lemma and a tag. A column of forms, filled or blank, is passed over.

    The column of tags is the one with most features of `known_tags`. A first row with a plain
    word there is a header.
    """
    header, sample, rest, sign = _rows(path, encoding, 2)
    features = set(chain.from_iterable(map(features_of, known_tags)))

    def is_known(row: Row, column: int) -> bool:
        _, (_, _, tag), error = _line(*row, _picker([column], None), ["tag"])
        return not error and not features.isdisjoint(features_of(tag))

    known = [sum(is_known(row, column) for row in sample) for column in range(3)]
    column = header.get("tag", max((1, 2, 0), key=known.__getitem__))
    if sample and not any(is_known(row, column) for row in sample):
        raise InputError(
            f"{name_of(path)}, line {sample[0][0]}: no tag with a feature of the lexicon; a line "
            "is a lemma, a tab and a tag"
        )
    first = "".join(sample[0][1][column : column + 1]) if sample and not header else ""
    if first.isalpha() and not first.isupper() and not is_known(sample[0], column):
        _tell_header(path, sample.pop(0)[0])
    # Features in two columns are one tag, cut in two by the separator.
    widest = None if sign == "\t" or header else 2 if known[1] and known[2] else 3
    pick = _picker([header.get("lemma", int(column == 0)), column], widest)
    return (_line(number, cells, pick, ("lemma", "tag")) for number, cells in chain(sample, rest))


def read_words(path: PathLike, encoding: str, name: str) -> Iterator[Line]:
    """Lines of a "lemma" or a "form" alone."""
    pick = _picker([0], None)
    for place, (number, cells) in enumerate(read_rows(path, encoding)):
        if len(cells) > 1:
            error = InputError(f"give one {name} a line, with no other column")
            yield Line(number, _line(number, cells, pick, [name]).entry, error)
        elif place == 0 and cells[0].lower() == name:
            _tell_header(path, number)
        else:
            yield _line(number, cells, pick, [name])
