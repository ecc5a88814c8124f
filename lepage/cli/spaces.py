"""The options that choose word vectors, for `compare` and `vectors`."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.vectors.space import Vectors

vectors_option = click.option(
    "--vectors",
    metavar="FILE",
    default="word2vec",
    show_default=True,
    help="A word2vec, GloVe or fastText .vec file, or the sample from `lepage fetch word2vec`.",
)

limit_option = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Keep only the first N vectors."
)

exact_case_option = click.option(
    "--exact-case", is_flag=True, help="Do not look a word up in another case."
)


def load_vectors(source: str, encoding: str = "utf-8", limit: int | None = None) -> Vectors:
    from lepage.vectors.space import Vectors

    # One --encoding serves all of a command's files, and a spreadsheet's must not garble the words
    # of vectors that are UTF-8.
    if encoding != "utf-8" and source != "-":
        with suppress(InputError):
            return Vectors.load(source, limit=limit)
    return Vectors.load(source, encoding=encoding, limit=limit)
