"""`lepage compare`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.options import encoding_option, input_file, json_option
from lepage.cli.output import NO_ANSWER, notice, on_terminal, print_json, print_rows
from lepage.cli.spaces import exact_case_option, limit_option, load_vectors, vectors_option
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.vectors.comparison import Comparison

METHODS = (
    *("3cosadd", "3cosmul", "euclidean", "3cosavg", "lrcos"),
    *("only-b", "ignore-a", "add-opposite"),
)


def _triple(arguments: tuple[str, ...]) -> tuple[str, str, str]:
    from lepage.analogy.equations import equation_of, split_proportion, unknown_last

    terms = list(arguments) if len(arguments) == 3 else split_proportion(" ".join(arguments))
    equation = equation_of(terms) if terms else None
    if equation is None:
        raise click.UsageError('give three words, or "A : B :: C : x", or --file')
    return unknown_last(equation.known, equation.unknown)


def _check_report(name: str, inputs: tuple[str, ...]) -> None:
    """Before the work: a slip such as `--html questions.txt` must not replace the questions."""
    if not name.lower().endswith((".html", ".htm")):
        raise InputError(f"the report is HTML, so its name must end in .html, unlike {name}")
    target = Path(os.path.realpath(name))
    if str(target) in map(os.path.realpath, inputs):
        raise InputError(f"{name} is among the inputs; write the report elsewhere")
    if not os.path.isdir(target.parent):  # noqa: PTH112 (never raises)
        raise InputError(f"cannot write {name}: there is no such folder")


def _show(found: Comparison, method: str) -> None:
    strings = [(word, kind, rank or "-") for word, kind, rank in found.strings]
    vectors = [
        (word, f"{score:.3f}", " ".join("≠="[holds] for holds in equalities))
        for word, score, equalities in found.vectors
    ]
    if on_terminal():
        best = [word or "-" for word in (found.hybrid, found.string, found.vector)]
        verdict = "they agree" if found.agree else "they differ"
        print_rows(("hybrid", "strings", "vectors", ""), [(*best, verdict * ("-" not in best))])
        if strings:
            print_rows(("strings", "kind", "rank among the vectors"), strings)
        if vectors:
            print_rows(("vectors", method, "the three equalities"), vectors)
    else:
        rows = [("hybrid", found.hybrid or ""), ("agree", "yes" if found.agree else "no")]
        sides = [("string", *row) for row in strings] + [("vector", *row) for row in vectors]
        print_rows((), [*rows, *sides])


@click.command("compare")
@click.argument("words", nargs=-1, metavar="[A B C]")
@click.option(
    "--file",
    metavar="PATH",
    help="A file or folder of questions: Google's, MSR's, BATS or your own. Without their answers, "
    "each is answered; with them, they are scored.",
)
@vectors_option
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="3cosadd",
    show_default=True,
    help="How the vectors answer. The hybrid does not depend on it.",
)
@click.option(
    "--pair",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="A B",
    help="A further example, for 3cosavg and lrcos; may be repeated.",
)
@click.option("--top", type=click.IntRange(min=1), default=5, help="Answers in each ranking.")
@click.option("--keep-question-words", is_flag=True, help="Let the vectors answer A, B or C.")
@exact_case_option
@limit_option
@click.option("--answers", is_flag=True, help="With --file: list the answers, and score nothing.")
@click.option("--html", metavar="FILE", help="With --file: write a report; - is standard output.")
@encoding_option
@json_option
def command(
    words: tuple[str, ...],
    file: str | None,
    vectors: str,
    method: str,
    pairs: tuple[tuple[str, str], ...],
    top: int,
    keep_question_words: bool,
    exact_case: bool,
    limit: int | None,
    answers: bool,
    html: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Answer by form, by word vectors, and by both.

    \b
      lepage compare go went see
      lepage compare --file questions-words.txt --html report.html
    """
    file = input_file(words, file, "question")
    options: dict[str, Any] = {"exclude": not keep_question_words, "exact_case": exact_case}
    if file is not None:
        from lepage.cli.compare_files import run_file

        if pairs:
            raise click.UsageError("--pair is for one question; a file brings its own pairs")
        if file == vectors == "-":
            raise click.UsageError("standard input cannot hold both the questions and the vectors")
        if html is not None and html != "-":
            _check_report(html, (file, vectors))
        space = lambda: load_vectors(vectors, encoding, limit)  # noqa: E731 (questions go first)
        status = run_file(
            file, encoding, space, options | {"method": method}, answers, html, as_json
        )
        raise SystemExit(status)
    if answers or html:
        raise click.UsageError("--answers and --html go with --file")

    from lepage.vectors.comparison import compare

    triple = _triple(words)
    found = compare(
        *triple, load_vectors(vectors, encoding, limit), method, top, pairs=pairs, **options
    )
    if found.unknown:
        notice(f"the vectors do not have {', '.join(map(repr, found.unknown))}")
    if as_json:
        rankings: dict[str, Any] = {"strings": found.strings, "vectors": found.vectors}
        plain = {name: [row._asdict() for row in rows] for name, rows in rankings.items()}
        print_json(dict(zip("abc", triple, strict=True)) | {"method": method} | vars(found) | plain)
    else:
        _show(found, method)
    if found.hybrid is None:
        raise SystemExit(NO_ANSWER)
