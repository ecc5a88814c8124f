"""`lepage parse`."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.banks import bank_option, keep_option, load_bank, no_cache_option
from lepage.cli.options import encoding_option, input_file, json_option, workers_option
from lepage.cli.output import BAD_INPUT, NO_ANSWER, notice, on_terminal, print_json, progress
from lepage.cli.pictures import numbered, svg_option
from lepage.cli.prose import sentences_of
from lepage.cli.spaces import load_vectors
from lepage.errors import LepageError
from lepage.files import name_of

if TYPE_CHECKING:
    from lepage.syntax.analysis import Analysis
    from lepage.syntax.treebank import Treebank

FAILED = "(())"
_NO_ANALOGY = "no analogy in the bank gives this sentence a tree; the default method always does"


@dataclass(frozen=True)
class _Outcome:
    """`number` counts the lines, or in running text the sentences."""

    number: int
    line: int
    text: str
    analyses: list[Analysis]
    problem: str | None = None
    status: int = 0


@dataclass(frozen=True)
class _Printer:
    bank: Treebank
    is_batch: bool
    top: int
    confidence: bool
    explain: bool
    as_json: bool
    svg: str | None

    def show(self, outcome: _Outcome) -> None:
        from lepage.display.trees import draw

        if self.svg == "-":
            for analysis in outcome.analyses:
                print(draw(analysis).svg())
            return
        if self.svg is not None:
            for rank, analysis in enumerate(outcome.analyses, 1):
                numbers = [outcome.number] * self.is_batch + [rank] * (self.top > 1)
                draw(analysis).save(numbered(self.svg, *numbers))
        if self.as_json:
            described = [self._described(analysis) for analysis in outcome.analyses]
            line = {"line": outcome.line, "sentence": outcome.text}
            print_json(line | {"analyses": described, "error": outcome.problem})
        else:
            self._print(outcome)
        sys.stdout.flush()

    def _print(self, outcome: _Outcome) -> None:
        from lepage.display.evidence import explanation
        from lepage.display.trees import terminal_tree
        from lepage.metric.brackets import write_tree

        for analysis in outcome.analyses:
            if on_terminal():
                print(f"{terminal_tree(analysis.tree)}\n\nconfidence {analysis.confidence:.2f}\n")
            else:
                print(f"{analysis.confidence:.4f}\t" * self.confidence + write_tree(analysis.tree))
            if self.explain:
                print(f"{explanation(self.bank, analysis)}\n")
        if self.is_batch and not on_terminal():
            if outcome.problem:
                print(f"{0:.4f}\t" * self.confidence + FAILED)
            if self.top > 1 or not (outcome.analyses or outcome.problem):
                print()

    def _described(self, analysis: Analysis) -> dict[str, Any]:
        from lepage.metric.brackets import write_tree

        brackets = [asdict(bracket) for bracket in analysis.brackets]
        for bracket in brackets:
            if not self.explain:
                del bracket["support"]
            for support in bracket.get("support", ()):
                support["sentence"] = " ".join(self.bank.sentences[support["index"]])
        described = {
            "tree": write_tree(analysis.tree),
            "confidence": analysis.confidence,
            "examples": analysis.examples,
            "brackets": brackets,
        }
        return described | ({"kind": analysis.kind} if hasattr(analysis, "kind") else {})


@click.command("parse")
@click.argument("sentence", nargs=-1)
@click.option(
    "--file", metavar="FILE", help="Running text, or a sentence a line; - is standard input."
)
@bank_option
@click.option("--tokenized", is_flag=True, help="Spaces already separate all the words.")
@click.option("--tagged", is_flag=True, help="Read word/TAG, and keep the tags.")
@click.option(
    "--split/--lines",
    default=None,
    help="Split running text into sentences, or take each line as one.  [default: as it looks]",
)
@click.option(
    "--vectors", metavar="FILE", help="Word vectors, or word2vec, to judge rare and unseen words."
)
@click.option(
    "--method",
    type=click.Choice(["chart", "paper"]),
    default="chart",
    show_default=True,
    help="chart chains analogies between parts; paper uses whole sentences only.",
)
@click.option(
    "--trees",
    type=click.Choice(["both", "retrieve", "construct"]),
    default="both",
    help="With --method paper: take the tree from the bank, build it, or both.",
)
@click.option("--top", type=click.IntRange(min=1), default=1, help="Give this many trees each.")
@click.option("--confidence", is_flag=True, help="Put each tree's confidence and a tab before it.")
@click.option("--explain", is_flag=True, help="Show the bank sentences that support the tree.")
@svg_option
@no_cache_option
@keep_option
@workers_option
@encoding_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    sentence: tuple[str, ...],
    file: str | None,
    banks: tuple[str, ...],
    tokenized: bool,
    tagged: bool,
    split: bool | None,
    vectors: str | None,
    method: str,
    trees: str,
    top: int,
    confidence: bool,
    explain: bool,
    svg: str | None,
    no_cache: bool,
    keep: bool,
    workers: int | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Give sentences trees, by analogy with a treebank.

    A pipe gets one bracketed tree a line. Unless the text is split, a blank line stays blank. A
    sentence that gets no tree is (()). With --top, a blank line follows each sentence's trees.

    \b
      lepage parse "The green lamp turns off."
      lepage parse --file page.txt
      lepage parse --bank trees.mrg --tokenized --file sentences.txt
    """
    file = input_file(sentence, file, "sentence")
    form = "tagged" if tagged else "tokenized" if tokenized else "raw"
    if split and form != "raw":
        raise click.UsageError(f"--split takes raw text; --{form} has a sentence a line")
    if vectors is not None and method != "chart":
        raise click.UsageError("--vectors is an option of --method chart only")
    from lepage.parallel import in_order
    from lepage.syntax.parsing import Parser

    bank = load_bank(banks, encoding, keep=keep, file=file)
    split = split if form == "raw" else False
    is_batch, sentences = sentences_of(bank, " ".join(sentence), file, encoding, split)
    if svg == "-" and (is_batch or top > 1 or as_json or explain):
        raise click.UsageError("--svg - prints one picture and nothing else; name a file instead")
    parse = Parser(
        bank,
        top=top,
        method=method,
        form=form,
        trees=trees,
        vectors=None if vectors is None else load_vectors(vectors, encoding),
        cache=not no_cache,
        workers=workers,
    )

    def attempt(job: tuple[int, tuple[int, str]]) -> _Outcome:
        number, (line, text) = job
        outcome = partial(_Outcome, number, line, text)
        if is_batch and not text.strip():
            return outcome([])
        try:
            found = parse(text)
        except LepageError as error:
            return outcome([], str(error), BAD_INPUT)
        return outcome(found) if found else outcome([], _NO_ANALOGY, NO_ANSWER)

    # Threads read ahead, which would stall a program that waits for each answer.
    threads = workers or (1 if file in (None, "-") else None)
    outcomes: Iterable[_Outcome] = in_order(attempt, enumerate(sentences, 1), workers=threads)
    if file is not None and not on_terminal():
        outcomes = progress(outcomes, "sentences")
    printer = _Printer(bank, is_batch, top, confidence, explain, as_json, svg)
    status = 0
    for outcome in outcomes:
        if outcome.problem:
            place = "" if file is None else f"{name_of(file)}, line {outcome.line}: "
            notice(place + outcome.problem)
        printer.show(outcome)
        status = max(status, outcome.status)
    context.exit(status)
