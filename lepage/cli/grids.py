"""`lepage grids`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.output import NO_ANSWER, notice, on_terminal, print_json, print_rows, tab_line
from lepage.cli.wordlists import Material, word_list_options
from lepage.printable import printable

if TYPE_CHECKING:
    from lepage.morphology.clustering.grid import Grid

_SCREENFUL = 5
_ROWS_SHOWN = 12
_PROPOSAL_COLUMNS = ("grid", "A", "B", "C", "proposal", "kind", "votes")


@click.command("grids")
@word_list_options
@click.option(
    "--saturation",
    "-s",
    type=click.FloatRange(0, 1),
    default=0.6,
    show_default=True,
    help="The least share of a grid's cells that is filled.",
)
@click.option("--exact", is_flag=True, help="Definition 1, with symbol counts that differ alike.")
@click.option("--fill", is_flag=True, help="Write proposals into the empty cells, marked with *.")
@click.option("--propose", is_flag=True, help="List the proposals, each with its analogy.")
def command(
    material: Material,
    top: int | None,
    nlg: bool,
    as_json: bool,
    fill: bool,
    propose: bool,
    **options: Any,
) -> None:
    """Arrange the words of a list or a text into paradigm tables.

    Any four words at the corners of a rectangle make an analogy. The input may also be clusters,
    or grids to show and fill, in Nlg's text form.

    \b
      lepage grids words.txt --fill
      lepage clusters words.txt --min-size 3 | lepage grids
    """
    if propose and (nlg or fill):
        raise click.UsageError("--propose prints a list; leave out --nlg and --fill")
    found = _grids(material, **options)
    if not found:
        notice("no grid: no four of the terms make an analogy that meets the options")
        raise click.exceptions.Exit(NO_ANSWER)
    if as_json:
        for grid in found[:top]:
            print_json(_record(grid, fill or propose))
    elif propose:
        if rows := list(_proposal_rows(found[:top])):
            print_rows(_PROPOSAL_COLUMNS, rows)
        else:
            notice("no empty cell has a proposal; a lower --saturation leaves more of them")
    elif nlg:
        for grid in found[:top]:
            print(grid.completed() if fill else grid)
    elif on_terminal():
        _show(found, top, fill, options["focus"])
    else:
        for number, grid in enumerate(found[:top], 1):
            lines = map(tab_line, _cells(grid, fill))
            print("\n" * (number > 1) + f"# grid {number}: {grid.caption}", *lines, sep="\n")


def _grids(material: Material, **options: Any) -> list[Grid]:
    from lepage.morphology.clustering.clusters import Clusters
    from lepage.morphology.clustering.grid import Grid
    from lepage.morphology.clustering.grids import grids

    terms, tables = material
    if any(len(rows[0]) > 2 for rows in tables):
        read = (Grid(tuple(map(tuple, rows))) for rows in tables)
        return [grid for grid in read if options["focus"] is None or options["focus"] in grid]
    return grids(terms or Clusters.of(tables), progress=sys.stderr.isatty(), **options)


def _cells(grid: Grid, fill: bool) -> list[list[str]]:
    from lepage.morphology.clustering.notation import shown

    cells = [["" if term is None else shown(term) for term in row] for row in grid.rows]
    for proposal in grid.proposals() if fill else ():
        cells[proposal.row][proposal.column] = "*" + shown(proposal.value)
    return cells


def _record(grid: Grid, proposing: bool) -> dict[str, Any]:
    from lepage.morphology.clustering.notation import shown

    rows = [[None if term is None else shown(term) for term in row] for row in grid.rows]
    record: dict[str, Any] = {"rows": rows, "saturation": grid.saturation}
    if proposing:
        record["proposals"] = [
            found._asdict()
            | {"value": shown(found.value), "equation": [*map(shown, found.equation)]}
            for found in grid.proposals()
        ]
    return record


def _proposal_rows(grids: list[Grid]) -> Iterator[list[object]]:
    from lepage.morphology.clustering.notation import shown

    for number, grid in enumerate(grids, 1):
        for found in grid.proposals():
            terms = map(shown, (*found.equation, found.value))
            yield [number, *terms, found.kind, f"{found.votes}/{found.asked}"]


def _show(grids: list[Grid], top: int | None, fill: bool, focus: Any) -> None:
    """Without `top`, a few rows and the columns that fit of a few grids."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console, count, cut = Console(), min(top or _SCREENFUL, len(grids)), False
    for number, grid in enumerate(grids[:count], 1):
        cells, (height, width) = _cells(grid, fill), grid.shape
        rows = sorted(range(height), key=lambda row: focus is None or focus not in grid.rows[row])
        rows = sorted(rows if top else rows[:_ROWS_SHOWN])
        for row in rows:
            cells[row] = [*map(printable, cells[row])]
        console.print(Text(f"grid {number}: {grid.caption}", "bold"))
        start = 0
        while start < width:
            end, used = start, 1
            while end < width:
                used += 3 + max(cell_len(cells[row][end]) for row in rows)
                if used > console.width and end > start:
                    break
                end += 1
            columns = (Column(overflow="fold") for _ in range(start, end))
            table = Table(*columns, box=box.SQUARE, show_header=False)
            for row in rows:
                styles = ("italic cyan" * (term is None) for term in grid.rows[row][start:end])
                table.add_row(*map(Text, cells[row][start:end], styles))
            console.print(table)
            start = end
            if not top:
                break
        hidden = {"rows": height - len(rows), "columns": width - start}
        if any(hidden.values()):
            more = " and ".join(f"{n:,} more {noun}" for noun, n in hidden.items() if n)
            console.print(Text(f"… {more}", "dim"))
            cut = True
        console.print()
    if cut or count < len(grids):
        notice(f"{count:,} of {len(grids):,} grids; --top N shows N in full, and a pipe gives all")
