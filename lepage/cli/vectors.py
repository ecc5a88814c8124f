"""`lepage vectors`: the probes."""

import click

from lepage.cli import vectors_bias, vectors_change, vectors_meaning

_COMMANDS = (*vectors_meaning.COMMANDS, *vectors_bias.COMMANDS, *vectors_change.COMMANDS)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("vectors", cls=_InOrder, commands=_COMMANDS)
def command() -> None:
    """Probe word vectors: similarity, pictures, bias and change.

    A LIST is a file, or words with commas between them. PAIRS is a file, or a:b,c:d.

    \b
      lepage vectors similarity ratings.tsv
      lepage vectors offsets walk:walked,go:went,see:saw --picture past.svg
      lepage vectors train texts/ --output mine.bin
    """
