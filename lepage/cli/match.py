"""`lepage match`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.banks import bank_option, keep_option, load_bank
from lepage.cli.options import encoding_option, json_option
from lepage.cli.output import BAD_INPUT, NO_ANSWER, notice, print_json, print_rows, progress
from lepage.cli.queries import read_queries
from lepage.errors import LepageError
from lepage.files import name_of

if TYPE_CHECKING:
    from lepage.syntax.matching import Match
    from lepage.syntax.treebank import Treebank


@click.command("match")
@click.argument("query", nargs=-1)
@bank_option
@click.option("--file", help="Queries: a sentence a line, or trees; - is standard input.")
@click.option(
    "--max-distance", "-d", type=click.FloatRange(min=0), help="Every match within this distance."
)
@click.option(
    "--top", "-k", "k", type=click.IntRange(min=1), help="The nearest so many.  [default: 5]"
)
@click.option("--tags", is_flag=True, help="The query is tags, or a tree whose words do not count.")
@click.option("--part", is_flag=True, help="Match a stretch of a sentence, or a subtree.")
@click.option("--ignore-case", "-i", is_flag=True, help="Take upper and lower case as the same.")
@click.option(
    "--metric",
    type=click.Choice(["selkow", "zhang-shasha"]),
    help="The distance between trees.  [default: selkow]",
)
@click.option("--trees", "show_trees", is_flag=True, help="Show the trees of matching sentences.")
@keep_option
@encoding_option
@json_option
def command(
    query: tuple[str, ...],
    banks: tuple[str, ...],
    file: str | None,
    tags: bool,
    show_trees: bool,
    keep: bool,
    encoding: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the bank's sentences or trees that lie near a query.

    The query is words with spaces between them, or a bracketed tree. Each line of output has the
    distance, the number of the tree in the bank (from 1) and the match; with --file, the query's
    line comes first.

    \b
      lepage match "the lamp is on" --max-distance 1
      lepage match --tags --part "DT JJ NN" -k 3
    """
    from lepage.syntax.matching import is_tree_query

    if query == ("-",) and file is None:
        query, file = (), "-"
    if bool(" ".join(query).strip()) == (file is not None):
        raise click.UsageError("give one query, or --file")
    bank = load_bank(banks, encoding, keep=keep, file=file)
    queries = (
        [(0, " ".join(query))] if file is None else read_queries(file, encoding, sentences=True)
    )
    found = refused = 0

    def records() -> Iterator[tuple[dict[str, Any], str]]:
        nonlocal found, refused
        for line, text in progress(queries, "queries", len(queries)):
            try:
                _refuse_broken_tree(text)
                matches = bank.match(text, on="tags" if tags else None, **options)
            except LepageError as error:
                if file is None:
                    raise
                notice(f"{name_of(file)}, line {line}: {error}")
                refused += 1
                continue
            found += len(matches)
            shown = "tree" if show_trees or is_tree_query(bank, text) else "sentence"
            for match in matches:
                record = _record(bank, match, as_json or shown == "tree")
                yield ({"line": line} if file else {}) | record, shown

    if as_json:
        for record, _ in records():
            print_json(record)
    else:
        first = ["line"] * bool(file) + ["distance", "number"] + ["part"] * options["part"]
        rows = ([record[key] for key in (*first, shown)] for record, shown in records())
        print_rows([*first, "match"], rows)
    if queries and not found and not refused:
        notice("nothing in the bank is that near")
    if refused or not found:
        raise click.exceptions.Exit(BAD_INPUT if refused else NO_ANSWER)


def _refuse_broken_tree(text: str) -> None:
    """A tree with a bracket missing would otherwise be matched as a sentence."""
    from lepage.metric.brackets import scan_tree

    if re.match(r"\s*\(\s*[^\s()]*\s*\(", text):
        scan_tree(text)


def _record(bank: Treebank, match: Match, with_tree: bool) -> dict[str, Any]:
    from lepage.metric.brackets import write_tree

    words = bank.sentences[match.index]
    record: dict[str, Any] = {"distance": match.distance, "number": match.index + 1}
    if match.span is not None:
        record |= {"part": " ".join(words[slice(*match.span)]), "span": match.span}
    elif match.position is not None:
        record |= {
            "part": write_tree(bank[match.index][match.position]),
            "position": match.position,
        }
    record |= {"sentence": " ".join(words), "source": bank.entries.place(match.index)}
    return record | ({"tree": write_tree(bank[match.index])} if with_tree else {})
