"""The input and the options that `clusters` and `grids` share."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from lepage.cli.options import encoding_option, json_option, workers_option
from lepage.errors import InputError
from lepage.files import name_of, read_text

if TYPE_CHECKING:
    from lepage.metric.terms import Term
    from lepage.morphology.clustering.notation import Cells


class Material(NamedTuple):
    """What the files hold: terms, or clusters and grids in Nlg's text form."""

    terms: list[Term]
    tables: list[Cells]


def _read(files: tuple[str, ...], encoding: str, form: Any, **options: Any) -> Material:
    from lepage.morphology.clustering import notation, wordlists

    terms: list[Term] = []
    tables: list[Cells] = []
    for file in files:
        text, name = read_text(file, encoding), name_of(file)
        lines = wordlists.numbered_lines(text, False) if "::" in text else []
        if form in (None, "sentences") and notation.is_notation([line for _, line in lines]):
            tables += (rows for _, rows in notation.read_tables(lines, name, form is not None))
        else:
            terms += wordlists.terms_in(text, name, form, **options)
    if terms and tables:
        raise InputError("give files of words, or files of clusters, but not both")
    if not terms and not tables:
        raise InputError(f"there are no words in {', '.join(map(name_of, files))}")
    return Material(terms, tables)


def word_list_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the files and the shared options. The command gets `material` and a ready `focus`."""

    @click.argument("files", nargs=-1)
    @click.option("--file", multiple=True, help="The same as FILES; - is standard input.")
    @click.option("--list", "as_list", is_flag=True, help="Each line or row has one term.")
    @click.option("--text", is_flag=True, help="Take the words of running text, in lower case.")
    @click.option("--keep-case", is_flag=True, help="Keep the capitals of running text.")
    @click.option(
        "--sentences", "--words", is_flag=True, help="Each line is a term whose symbols are words."
    )
    @click.option("--column", type=click.IntRange(min=1), help="The column that has the terms.")
    @click.option("--focus", "-F", metavar="TERM", help="Only what contains this term.")
    @click.option(
        "--min-size",
        "-m",
        type=click.IntRange(min=2),
        default=2,
        show_default=True,
        help="The fewest ratios in a cluster.",
    )
    @click.option(
        "--top",
        "-k",
        type=click.IntRange(min=1),
        help="Only the largest so many.  [default: all; on a terminal, a screenful]",
    )
    @click.option("--nlg", is_flag=True, help="Print Nlg's text form, on a terminal too.")
    @workers_option
    @encoding_option
    @json_option
    @wraps(command)
    def with_material(
        files: tuple[str, ...],
        file: tuple[str, ...],
        as_list: bool,
        text: bool,
        keep_case: bool,
        sentences: bool,
        column: int | None,
        encoding: str,
        focus: Term | None,
        **options: Any,
    ) -> None:
        from lepage.morphology.clustering.notation import words_of

        if as_list + text + sentences > 1 or (text and column):
            raise click.UsageError(
                "give one of --list, --text and --sentences; text has no columns"
            )
        if options["nlg"] and options["as_json"]:
            raise click.UsageError("give --nlg or --json, not both")
        if not files + file and sys.stdin.isatty():
            raise click.UsageError("give a file of words, or a text")
        form = "list" if as_list else "text" if text else "sentences" if sentences else None
        material = _read(files + file or ("-",), encoding, form, column=column, keep_case=keep_case)
        if sentences and isinstance(focus, str):
            focus = words_of(focus)
        command(material=material, focus=focus, **options)

    return with_material
