"""`lepage generate`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from lepage.cli.banks import bank_option, keep_option, load_bank, no_cache_option
from lepage.cli.options import encoding_option, input_file, json_option
from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    notice,
    on_terminal,
    print_json,
    progress,
    tab_line,
)
from lepage.cli.queries import read_queries
from lepage.errors import LepageError
from lepage.files import name_of

if TYPE_CHECKING:
    from lepage.syntax.generation import Generation
    from lepage.syntax.treebank import Treebank

_NO_ANALOGY = "no analogy in the bank gives this tree a sentence"


def _show(
    bank: Treebank, text: str, found: list[Generation], confidence: bool, explain: bool
) -> None:
    for generation in found:
        print(tab_line([f"{generation.confidence:.4f}"] * confidence + [generation.sentence]))
        if explain:
            from lepage.display.analogies import explain_generation

            print(f"\n{explain_generation(bank, text, generation)}\n")


@click.command("generate")
@click.argument("tree", nargs=-1)
@click.option("--file", metavar="FILE", help="Generate for each tree; - is standard input.")
@bank_option
@click.option(
    "--top", type=click.IntRange(1, 100), default=1, help="Give this many sentences each."
)
@click.option("--confidence", is_flag=True, help="Put each one's confidence and a tab before it.")
@click.option(
    "--explain", is_flag=True, help="Show the analogy, or the examples that were followed."
)
@no_cache_option
@keep_option
@encoding_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    tree: tuple[str, ...],
    file: str | None,
    banks: tuple[str, ...],
    top: int,
    confidence: bool,
    explain: bool,
    no_cache: bool,
    keep: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Give trees sentences, by analogy with a treebank.

    A tree may leave words out, as (DT) or (DT _). The bank may be lines of a sentence, a tab and a
    tree. A tree of a file that gets no sentence leaves a blank line. With --top, a blank line
    follows each tree's sentences.

    \b
      lepage generate "(S (NP (DT) (NN cat)) (VP (VBZ)) (. .))"
      lepage generate --bank pairs.tsv --file meanings.mrg
    """
    file = input_file(tree, file, "tree")
    bank = load_bank(banks, encoding, keep=keep, file=file)
    texts: Iterable[tuple[int, str]] = [(1, " ".join(tree))]
    if file is not None:
        texts = queries = read_queries(file, encoding, sentences=False)
        texts = texts if on_terminal() else progress(texts, "trees", len(queries))
    status = 0
    for number, text in texts:
        found, problem = [], None
        try:
            if (text or file is None) and not (
                found := bank.generate(text, top, cache=not no_cache)
            ):
                problem, status = _NO_ANALOGY, max(status, NO_ANSWER)
        except LepageError as error:
            problem, status = str(error), BAD_INPUT
        if problem:
            notice(problem if file is None else f"{name_of(file)}, line {number}: {problem}")
        if as_json:
            sentences = [{"sentence": one.sentence} | asdict(one) for one in found]
            print_json({"line": number, "tree": text, "sentences": sentences, "error": problem})
            continue
        _show(bank, text, found, confidence, explain)
        if file is not None and (top > 1 or not found):
            print()
    context.exit(status)
