"""`lepage check`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from lepage.analogy.equations import split_proportion
from lepage.cli.options import json_option
from lepage.cli.output import NO_ANSWER, print_json, print_rows
from lepage.cli.terms import read_terms, term_options
from lepage.display.rectangles import EQUALITIES, rectangle
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.metric.weights import Weights


@click.command("check")
@click.argument("terms", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Draw the rectangle of distances.")
@json_option
@term_options
def command(
    terms: tuple[str, ...],
    explain: bool,
    as_json: bool,
    words: bool,
    metric: str | None,
    encoding: str,
    weights: Weights,
) -> None:
    """Test Definition 1's three equalities on A : B :: C : D.

    \b
      lepage check setzen gesetzt lachen gelacht
      lepage check "walk : walked :: jump : jumped"
    """
    from lepage.analogy import definition

    texts = list(terms) if len(terms) == 4 else split_proportion(" ".join(terms))
    if texts is None or len(texts) != 4:
        raise InputError('give four terms, or an analogy such as "walk : walked :: jump : jumped"')
    a, b, c, d = read_terms(texts, words)
    distances = definition.rectangle(a, b, c, d, weights=weights, metric=metric)
    verdicts = distances.equalities
    if as_json:
        print_json(
            {"holds": distances.hold, "equalities": verdicts, "distances": distances._asdict()}
        )
    elif explain:
        print(rectangle(texts, distances))
    else:
        sums = zip(EQUALITIES, distances[::2], distances[1::2], verdicts, strict=True)
        print_rows(
            ("equality", "left", "right", "verdict"),
            [
                (" = ".join(sides), left, right, "holds" if holds else "fails")
                for sides, left, right, holds in sums
            ],
        )
    if not distances.hold:
        sys.exit(NO_ANSWER)
