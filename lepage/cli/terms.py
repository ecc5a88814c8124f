"""Terms and weights as `solve`, `check` and `distance` take them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from math import isfinite
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.options import encoding_option
from lepage.errors import InputError
from lepage.files import name_of
from lepage.rows import content_lines, split_cells

if TYPE_CHECKING:
    from lepage.metric.terms import Term
    from lepage.metric.weights import Weights


def _number(text: str, where: str) -> float:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number
    raise InputError(f"{where}: {text!r} is not a number such as 2 or 0.5")


def _read_costs(path: str, encoding: str) -> dict[tuple[Any, Any], float]:
    table: dict[tuple[Any, Any], float] = {}
    width, cost_column = 3, 2
    for number, line in content_lines(path, encoding, end_comments=False):
        where = f"{name_of(path)}, line {number}"
        readings = [row for sign in "\t;," if len(row := split_cells(line, sign)) >= 3]
        names = [name.lower() in ("cost", "weight") for row in readings[:1] for name in row]
        if not table and any(names[:3]) and not any(map(str.isdigit, readings[0][2])):
            width, cost_column = len(names), names.index(True)
            continue
        cells = next((row[:3] for row in readings if not any(row[width:])), None)
        if cells is None:
            raise InputError(f"{where}: expected two symbols and a cost, with tabs between them")
        cost = _number(cells.pop(cost_column).replace(",", "."), where)
        if table.setdefault((cells[0], cells[1]), cost) != cost:
            raise InputError(f"{where}: this pair has another cost on an earlier line")
    if not table:
        raise InputError(f"{name_of(path)} holds no costs")
    return table


def _weights(operations: str | None, costs: str | None, encoding: str, spelled: bool) -> Weights:
    from lepage.metric.symbols import nfc
    from lepage.metric.weights import Weights

    numbers = [_number(part, "--weights") for part in (operations or "1,1,1").split(",")]
    if len(numbers) != 3:
        raise InputError("--weights takes three numbers, INSERT,DELETE,REPLACE, such as 1,1,2")
    table = _read_costs(costs, encoding) if costs else {}
    if spelled and (long := [s for pair in table for s in pair if len(nfc(s)) > 1]):
        raise InputError(
            f"{costs}: {long[0]!r} is more than one character, so it needs --words or --metric"
        )
    insert, delete, replace = numbers
    return Weights(insert, delete, replace, table)


def term_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say how terms are read and weighed.

    The command gets `words`, `metric`, `encoding` and a checked `weights`.
    """

    @click.option("--words", is_flag=True, help="Symbols are words, not characters.")
    @click.option(
        "--metric",
        type=click.Choice(["levenshtein", "selkow", "zhang-shasha"]),
        help="The distance.  [default: selkow for bracketed trees, else levenshtein]",
    )
    @click.option(
        "--weights", metavar="I,D,R", help="Costs to insert, delete, replace.  [default: 1,1,1]"
    )
    @click.option("--costs", metavar="FILE", help="A table of costs: symbol, symbol, cost.")
    @encoding_option
    @wraps(command)
    def with_weights(weights: str | None, costs: str | None, **options: Any) -> None:
        bracketed = any("(" in term for term in options["terms"])
        spelled = not (options["words"] or options["metric"] or bracketed)
        command(weights=_weights(weights, costs, options["encoding"], spelled), **options)

    return with_weights


def read_terms(texts: Sequence[str], words: bool) -> list[Term]:
    """Texts as terms. Bracket text stays as it is, for the library to read."""
    if not words:
        return list(texts)
    from lepage.metric.terms import are_trees
    from lepage.syntax.entries import split_words

    return list(texts) if are_trees(texts) else [split_words(text) for text in texts]
