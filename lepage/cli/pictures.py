"""The `--svg` option of `draw` and `parse`."""

from pathlib import Path

import click

from lepage.errors import InputError


def _checked(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    """A slip such as `--svg bank.mrg` must not replace the user's trees with a picture."""
    if name is not None and name != "-" and not name.lower().endswith(".svg"):
        raise InputError(f"the picture is SVG, so its name must end in .svg, unlike {name}")
    return name


svg_option = click.option(
    "--svg",
    metavar="FILE",
    callback=_checked,
    help="Write a picture; - is standard output. Several go to FILE-1.svg, FILE-2.svg, ...",
)


def numbered(name: str, *numbers: int) -> str:
    """The name of one picture among several.

    >>> numbered("tree.svg", 3, 1)
    'tree-3-1.svg'
    """
    path = Path(name)
    return str(path.with_stem("-".join([path.stem, *map(str, numbers)])))
