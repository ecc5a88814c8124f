"""What commands print: tables on a terminal, tab-separated lines or JSON elsewhere."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TypeVar

import click

from lepage.printable import printable

Item = TypeVar("Item")

NO_ANSWER = 1
BAD_INPUT = 2

# A table is laid out only once it is whole, so a longer one would keep the user waiting.
_LONGEST_TABLE = 1000
_JSON = json.JSONEncoder(ensure_ascii=False)
_BREAKS = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def on_terminal() -> bool:
    return sys.stdout.isatty()


def notice(message: str) -> None:
    lines = "\n".join(map(printable, message.split("\n")))
    # The line of a progress bar is cleared first. The bar comes back below at its next step.
    clear = "\r\x1b[K" if "tqdm" in sys.modules and sys.stderr.isatty() else ""
    click.echo(f"{clear}lepage: {lines}", err=True)


def json_line(value: object) -> str:
    return _JSON.encode(value)


def print_json(value: object) -> None:
    """One value on one line. A batch prints one for each input."""
    print(json_line(value))


def tab_line(cells: Sequence[object]) -> str:
    """Cells with tabs between them; a tab or line break inside a cell is spelled out."""
    line = "\t".join(map(str, cells))
    if line.count("\t") < len(cells) and "\n" not in line and "\r" not in line:
        return line
    return "\t".join(str(cell).translate(_BREAKS) for cell in cells)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on a terminal. Elsewhere, or for very many rows, tab-separated lines."""
    rows = iter(rows)
    if on_terminal():
        first = list(islice(rows, _LONGEST_TABLE + 1))
        if len(first) <= _LONGEST_TABLE:
            _print_table(header, first)
            return
        rows = ([printable(str(cell)) for cell in row] for row in chain(first, rows))
    for row in rows:
        sys.stdout.write(tab_line(row) + "\n")


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(name), overflow="fold") for name in header), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(table)


def progress(items: Iterable[Item], unit: str, total: int | None = None) -> Iterable[Item]:
    """Pass items on, with a bar on standard error if that is a terminal and the work is long."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    bar: Iterable[Item] = tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False)
    return bar
