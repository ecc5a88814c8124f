"""`lepage audit`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from lepage.cli.banks import bank_option, keep_option, load_bank
from lepage.cli.options import encoding_option, json_option, workers_option
from lepage.cli.output import notice, on_terminal, print_json, progress, tab_line

if TYPE_CHECKING:
    from lepage.syntax.audit import Suspect
    from lepage.syntax.treebank import Treebank


@click.command("audit")
@click.argument("sources", metavar="[BANK]...", nargs=-1)
@bank_option
@click.option(
    "--top", type=click.IntRange(min=1), default=50, show_default=True, help="List this many trees."
)
@click.option("--all", "every", is_flag=True, help="List every suspect tree.")
@click.option("--explain", is_flag=True, help="Print the report that a terminal gets.")
@keep_option
@workers_option
@encoding_option
@json_option
def command(
    sources: tuple[str, ...],
    banks: tuple[str, ...],
    top: int,
    every: bool,
    explain: bool,
    keep: bool,
    workers: int | None,
    encoding: str,
    as_json: bool,
) -> None:
    """List the trees that disagree with the rest of a treebank.

    The most suspect come first. A pipe gets tab-separated lines: the tree's number, its place, the
    suspicion, the disputed part as it is and as proposed, the numbers of conflicting trees, and
    the whole proposed tree.

    \b
      lepage audit trees.mrg --top 20
    """
    from lepage.display.evidence import accusation
    from lepage.metric.brackets import write_tree

    bank = load_bank(sources + banks, encoding, keep=keep)
    suspects = bank.audit(None if every else top, workers=workers, progress=progress)
    if not suspects:
        notice("no tree disagrees with the rest of the bank")
    for suspect in suspects:
        if as_json:
            print_json(_described(bank, suspect))
        elif explain or on_terminal():
            print(f"{accusation(bank, suspect)}\n")
        else:
            where = suspect.index + 1, bank.entries.place(suspect.index)
            change = f"{suspect.suspicion:.2f}", suspect.before, suspect.after
            others = ",".join(str(conflict.index + 1) for conflict in suspect.conflicts)
            print(tab_line([*where, *change, others, write_tree(suspect.proposed)]))


def _described(bank: Treebank, suspect: Suspect) -> dict[str, object]:
    from lepage.metric.brackets import write_tree

    conflicts = [
        asdict(conflict) | {"sentence": " ".join(bank.sentences[conflict.index])}
        for conflict in suspect.conflicts
    ]
    return vars(suspect) | {
        "place": bank.entries.place(suspect.index),
        "tree": write_tree(suspect.tree),
        "proposed": write_tree(suspect.proposed),
        "conflicts": conflicts,
    }
