"""`lepage solve`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from lepage.analogy.equations import (
    Equation,
    equation_of,
    split_proportion,
    unknown_last,
    with_unknown,
)
from lepage.cli.options import json_option, workers_option
from lepage.cli.output import NO_ANSWER, notice, print_json, print_rows
from lepage.cli.terms import read_terms, term_options
from lepage.display.rectangles import aligned_pieces, rectangle, shown
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.analogy.solution import Solution
    from lepage.analogy.solution_set import Solutions
    from lepage.metric.weights import Weights


@click.command("solve")
@click.argument("terms", nargs=-1)
@click.option("--file", help="Equations, one a line; - is standard input.")
@click.option("--top", "-k", type=click.IntRange(min=1), help="Answers to show.  [default: 5]")
@click.option("--exact", is_flag=True, help="Keep to Definition 1.")
@click.option("--all", "every", is_flag=True, help="List every solution of Definition 1.")
@click.option("--count", is_flag=True, help="Count the solutions of Definition 1.")
@click.option("--explain", is_flag=True, help="Draw the aligned pieces and the distances.")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    help="Steps that an exact search may take.  [default: 2000000000]",
)
@workers_option
@json_option
@term_options
def command(
    terms: tuple[str, ...],
    file: str | None,
    top: int | None,
    exact: bool,
    every: bool,
    count: bool,
    explain: bool,
    budget: int | None,
    workers: int | None,
    as_json: bool,
    words: bool,
    metric: str | None,
    encoding: str,
    weights: Weights,
) -> None:
    """Solve A : B :: C : x on words, sentences or bracketed trees.

    Give the three terms, or the equation with x or ? for the unknown in any place.

    \b
      lepage solve setzen setzte lachen
      lepage solve "x : setzte :: lachen : lachte"
      lepage solve --words "it is on" "is it on" "it is off"
      lepage solve --file equations.tsv
    """
    from lepage.analogy.solution_set import BUDGET, solutions
    from lepage.analogy.solver import solve

    if terms == ("-",) and file is None:
        terms, file = (), "-"
    if bool(terms) == (file is not None):
        raise click.UsageError("give one equation, or --file")
    if sum((every, count, file is not None, bool(top or explain))) > 1:
        raise click.UsageError(
            "--all, --count and --file do not go together, nor with --top or --explain"
        )
    options: dict[str, Any] = {"weights": weights, "budget": budget or BUDGET, "metric": metric}
    if file is not None:
        from lepage.cli.batches import solve_file

        sys.exit(solve_file(file, encoding, words, as_json, workers, exact=exact, **options))
    texts, unknown = _equation(terms)
    a, b, c = read_terms(texts, words)
    if every or count:
        found = solutions(*unknown_last((a, b, c), unknown), **options)
        answered = _print_count(found, as_json) if count else _print_all(found, as_json)
    else:
        answers = solve(a, b, c, top or 5, exact, unknown=unknown, **options)
        _print_answers(Equation(texts, unknown), answers, explain, as_json)
        answered = bool(answers)
    if not answered:
        notice("no exact solution" if exact or every or count else "no solution")
        sys.exit(NO_ANSWER)


def _equation(arguments: Sequence[str]) -> Equation:
    terms = list(arguments) if len(arguments) in (3, 4) else split_proportion(" ".join(arguments))
    if terms is None:
        raise InputError(
            'give three terms, or an equation such as "walk : walked :: jump : x", or --file'
        )
    equation = equation_of(terms)
    if equation is None:
        raise InputError("no term is x or ?; `lepage check` tests an analogy of four terms")
    return equation


def _print_count(found: Solutions, as_json: bool) -> bool:
    # A count can have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    count = found.count()
    if as_json:
        print_json({"count": count})
    else:
        print(count)
    return count > 0


def _print_all(found: Solutions, as_json: bool) -> bool:
    rows = ((shown(value), "exact") for value in found)
    first = list(islice(rows, 1))
    if as_json:
        for value, kind in chain(first, rows):
            print_json({"answer": value, "kind": kind})
    elif first:
        print_rows(("answer", "kind"), chain(first, rows))
    return bool(first)


def _print_answers(
    equation: Equation, answers: list[Solution], explain: bool, as_json: bool
) -> None:
    if as_json:
        print_json(
            [
                {
                    "answer": shown(answer.value),
                    "kind": answer.kind,
                    "distances": answer.distances._asdict(),
                    "pieces": [list(map(shown, piece)) for piece in answer.pieces],
                }
                for answer in answers
            ]
        )
    elif answers:
        print_rows(("answer", "kind"), [(shown(found.value), found.kind) for found in answers])
        if explain:
            best = answers[0]
            if best.pieces:
                print(f"\n{aligned_pieces(best.pieces)}")
            corners = with_unknown(*equation, shown(best.value))
            print(f"\n{rectangle(corners, best.distances)}")
