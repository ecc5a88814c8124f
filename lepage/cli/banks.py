"""The options of commands that read a treebank."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.syntax.treebank import Treebank

bank_option = click.option(
    "--bank",
    "banks",
    multiple=True,
    metavar="SOURCE",
    help="A file or folder of trees, penn or starter; repeat it to join banks.  "
    "[default: penn if it is installed, else starter]",
)

keep_option = click.option(
    "--keep-annotations",
    "keep",
    is_flag=True,
    help="Keep traces, function tags and indices, such as NP-SBJ-1.",
)

no_cache_option = click.option(
    "--no-cache", is_flag=True, help="Keep nothing about the bank on disk."
)


def load_bank(
    banks: tuple[str, ...], encoding: str = "utf-8", *, keep: bool = False, file: str | None = None
) -> Treebank:
    """The bank that `--bank` names, or the default one. `file` is the command's other input."""
    from lepage.syntax.treebank import Treebank

    if (*banks, file).count("-") > 1:
        raise InputError("only one input can be read from standard input")
    source = banks[0] if len(banks) == 1 else banks or None
    return Treebank.load(source, encoding=encoding, strip=not keep)
