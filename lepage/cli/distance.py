"""`lepage distance`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.options import json_option
from lepage.cli.output import NO_ANSWER, print_json, print_rows
from lepage.cli.terms import read_terms, term_options

if TYPE_CHECKING:
    from lepage.metric.weights import Weights


@click.command("distance")
@click.argument("terms", nargs=2, metavar="A B")
@click.option("--cutoff", type=click.FloatRange(min=0), help="Give up past this distance.")
@click.option("--align", "aligned", is_flag=True, help="List the edits too.")
@json_option
@term_options
def command(
    terms: tuple[str, str],
    cutoff: float | None,
    aligned: bool,
    as_json: bool,
    words: bool,
    metric: str | None,
    encoding: str,
    weights: Weights,
) -> None:
    """The edit distance between two words, sentences or trees.

    \b
      lepage distance mathematical physics
      lepage distance --align "(NP (DT a) (NN cat))" "(NP (NNS cats))"
    """
    from lepage.metric.distances import align, distance

    a, b = read_terms(terms, words)
    total = distance(a, b, weights=weights, metric=metric, cutoff=cutoff)
    within = cutoff is None or total <= cutoff
    edits = align(a, b, weights=weights, metric=metric) if aligned and within else []
    rows = [(edit.operation, _text(edit.old), _text(edit.new)) for edit in edits]
    if as_json:
        print_json({"distance": total if within else None} | ({"edits": rows} if aligned else {}))
    else:
        print(total if within else f">{cutoff:g}")
        if rows:
            print_rows(("edit", "old", "new"), rows)
    if not within:
        sys.exit(NO_ANSWER)


def _text(part: Any) -> str:
    if part is None or isinstance(part, str):
        return part or ""
    from lepage.metric.brackets import write_tree

    return write_tree(part)
