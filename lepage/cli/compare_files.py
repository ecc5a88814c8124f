"""`lepage compare --file`: answers for many questions, or their scores."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    notice,
    on_terminal,
    print_json,
    print_rows,
    progress,
)
from lepage.display.report import html_report, percent
from lepage.errors import InputError
from lepage.files import name_of, write_whole
from lepage.vectors.comparison import Answers, compare_many
from lepage.vectors.questions import Question, read_questions
from lepage.vectors.scoring import BASELINES, SYSTEMS, Report, Tally, score_questions
from lepage.vectors.space import Vectors

_BAD_LINE = Question("", "", "")


def run_file(
    file: str,
    encoding: str,
    load: Callable[[], Vectors],
    options: dict[str, Any],
    listing: bool,
    html: str | None,
    as_json: bool,
) -> int:
    """Returns the exit status."""
    errors: list[InputError] = []

    def skip(error: InputError) -> Question:
        errors.append(error)
        notice(str(error))
        return _BAD_LINE

    lines = read_questions(file, encoding, skip)
    questions = [question for question in lines if question is not _BAD_LINE]
    watch = partial(progress, unit="questions", total=len(questions))
    status = BAD_INPUT if errors else 0
    if listing or not any(question.answers for question in questions):
        if html:
            raise click.UsageError("--html reports scores, which need the answers and no --answers")
        triples = [question[:3] for question in questions]
        found = compare_many(triples, load(), **options, watch=watch)
        _list(lines, found, as_json)
        return status or NO_ANSWER * any(answers.hybrid is None for answers in found)
    report = score_questions(questions, load(), **options, watch=watch)
    title = name_of(file) if file == "-" else Path(file).resolve().name
    if html == "-":
        print(html_report(report, title))
        return status
    if as_json:
        print_json(report.as_dict())
    else:
        _tabulate(report)
    if html:
        write_whole(html, html_report(report, title))
    return status


def _list(questions: list[Question], found: list[Answers], as_json: bool) -> None:
    header = ("a", "b", "c", *Answers._fields)
    answers, blank = iter(found), (None,) * len(header)
    rows = [blank if asked is _BAD_LINE else (*asked[:3], *next(answers)) for asked in questions]
    if as_json:
        for row in rows:
            print_json(dict(zip(header, row, strict=True)))
    else:
        print_rows(header, ([cell or "" for cell in row] for row in rows))


def _shares(tally: Tally, systems: tuple[str, ...], covered: bool = False) -> list[str]:
    return [percent(tally.accuracy(system, covered)) for system in systems]


def _tabulate(report: Report) -> None:
    tallies = [*report.categories, *report.groups, report.total]
    if not on_terminal():
        rows = (
            [
                *(tally.name, tally.questions, tally.covered),
                *(*_shares(tally, SYSTEMS), *_shares(tally, SYSTEMS, True)),
                *tally.outcomes.values(),
            ]
            for tally in tallies
        )
        print_rows((), rows)
        return
    main = Answers._fields
    tables: dict[tuple[str, ...], Callable[[Tally], list[Any]]] = {
        ("baselines, % right", *BASELINES): lambda tally: _shares(tally, BASELINES),
        ("questions right", *report.total.outcomes): lambda tally: list(tally.outcomes.values()),
        ("% right, of covered", "covered", *main): lambda tally: [
            tally.covered,
            *_shares(tally, main, True),
        ],
        ("% right, of all", "questions", *main): lambda tally: [
            tally.questions,
            *_shares(tally, main),
        ],
    }
    for header, cells in tables.items():
        print_rows(header, ([tally.name, *cells(tally)] for tally in tallies))
