"""`lepage draw`."""

from __future__ import annotations

import shutil
import sys
from typing import TYPE_CHECKING

import click

from lepage.cli.options import encoding_option, json_option
from lepage.cli.output import on_terminal, print_json
from lepage.cli.pictures import numbered, svg_option
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.metric.forests import Forest


@click.command("draw")
@click.argument("source", metavar="TREE|SOURCE", required=False)
@click.option("--file", metavar="SOURCE", help="Draw the trees of a file; - is standard input.")
@click.option(
    "--number",
    "-n",
    "numbers",
    type=click.IntRange(min=1),
    multiple=True,
    help="Draw only this tree, counting from 1; repeat it for more.",
)
@svg_option
@click.option("--outline", is_flag=True, help="Draw from left to right, a node a line.")
@encoding_option
@json_option
def command(
    source: str | None,
    file: str | None,
    numbers: tuple[int, ...],
    svg: str | None,
    outline: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Draw trees as text or as SVG.

    Give bracket text, a file, a folder, penn or starter, or pipe trees in. They are drawn as they
    are written, with their traces and function tags.

    \b
      lepage draw "(NP (DT a) (NN cat))"
      lepage parse "the lamp is on" | lepage draw --svg lamp.svg
    """
    from lepage.display.trees import Drawing
    from lepage.metric.brackets import write_forest

    if source is not None and file is not None:
        raise click.UsageError("give a tree or --file, not both")
    if source is None and file is None and sys.stdin.isatty():
        raise click.UsageError("give a tree, or a file of trees")
    forest = _trees(next(s for s in (source, file, "-") if s is not None), encoding)
    if max(numbers, default=1) > len(forest):
        raise InputError(f"there is no tree {max(numbers, default=1)}: the input has {len(forest)}")
    chosen = numbers or range(1, len(forest) + 1)
    if svg == "-" and len(chosen) > 1 and not as_json:
        raise InputError("standard output takes one picture; choose a tree with --number")
    width = shutil.get_terminal_size().columns if on_terminal() else None

    for count, number in enumerate(chosen):
        drawing = Drawing(forest.taking([number - 1]))
        if svg is None:
            key, value = "text", drawing.outline() if outline else drawing.text(width)
        elif svg == "-":
            key, value = "svg", drawing.svg()
        else:
            key, value = "file", svg if len(chosen) == 1 else numbered(svg, number)
            drawing.save(value)
        if as_json:
            print_json({"number": number, "tree": write_forest(drawing.forest), key: value})
        else:
            print(f"\n{value}" if count and svg is None else value)


def _trees(source: str, encoding: str) -> Forest:
    from lepage.metric.forests import Forest
    from lepage.syntax.entries import read_layout
    from lepage.syntax.sources import texts_of

    texts = texts_of(source, encoding)
    pieces = (reading for name, text in texts for reading, _ in read_layout(text, name))
    return Forest.joined([reading.forest for reading in pieces])
