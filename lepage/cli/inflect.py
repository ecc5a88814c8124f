"""`lepage inflect`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, tee
from typing import TYPE_CHECKING, NamedTuple

import click

from lepage.cli.options import encoding_option, json_option
from lepage.cli.output import (
    BAD_INPUT,
    NO_ANSWER,
    notice,
    on_terminal,
    print_json,
    print_rows,
    progress,
    tab_line,
)
from lepage.display.inflections import explanation
from lepage.errors import InputError
from lepage.files import name_of
from lepage.printable import printable

if TYPE_CHECKING:
    from lepage.morphology.inflection.answers import Inflection
    from lepage.morphology.inflection.entries import Line
    from lepage.morphology.inflection.lexicon import Lexicon

_TOP = 5
# Lower-ranked forms under this confidence are noise, unless --top asks for them.
_WORTH_SHOWING = 0.01


class _Answer(NamedTuple):
    """What was found for one input, or the cells that keep its place if nothing was."""

    found: Sequence[Inflection]
    line: Line | None = None


@dataclass(frozen=True)
class _Printer:
    as_json: bool
    confidence: bool
    explain: bool

    def _rows(self, answer: _Answer) -> list[tuple[str, ...]]:
        rows = [(one.lemma, one.form, one.tag, f"{one.confidence:.4f}") for one in answer.found]
        if not rows and answer.line:
            rows = [(*answer.line.entry, "")]
        return [row[: 3 + self.confidence] for row in rows]

    def show(self, answers: Iterable[_Answer]) -> None:
        if self.as_json:
            for found, line in answers:
                value = [asdict(one) for one in found]
                error = line and line.error and str(line.error)
                print_json(
                    {"line": line.number, "answers": value, "error": error} if line else value
                )
        elif self.explain:
            for answer in answers:
                for place, row in enumerate(self._rows(answer)):
                    print(tab_line([*map(printable, row)]))
                    if answer.found:
                        print(explanation(answer.found[place]))
        else:
            header = ("lemma", "form", "tag", "confidence")[: 3 + self.confidence]
            print_rows(header, chain.from_iterable(map(self._rows, answers)))


@click.command("inflect")
@click.argument("words", nargs=-1, metavar="[LEMMA TAG]")
@click.option(
    "--lexicon", "source", required=True, metavar="FILE", help="Rows of lemma, form and tag."
)
@click.option("--file", metavar="FILE", help="One question a line; - is standard input.")
@click.option("--paradigm", is_flag=True, help="Fill the paradigm of LEMMA [FEATURES].")
@click.option("--analyse", "--analyze", is_flag=True, help="Give the lemma and tag of a FORM.")
@click.option("--score", "gold", metavar="FILE", help="Score the answers against gold rows.")
@click.option(
    "--top", "-k", type=click.IntRange(min=1), help="Answers each.  [default: 5, or 1 for a file]"
)
@click.option("--confidence", is_flag=True, help="Add each answer's confidence to a file's lines.")
@click.option("--explain", is_flag=True, help="Show the analogies; with --score, the misses.")
@click.option("--columns", metavar="ORDER", help="The lexicon's columns, such as lemma,tag,form.")
@encoding_option
@json_option
def command(
    words: tuple[str, ...],
    source: str,
    file: str | None,
    paradigm: bool,
    analyse: bool,
    gold: str | None,
    top: int | None,
    confidence: bool,
    explain: bool,
    columns: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Inflect words by analogy with a lexicon.

    The lexicon has UniMorph or SIGMORPHON rows. A file of questions has a lemma and a tag on each
    line; with --paradigm a lemma, and with --analyse a form.

    \b
      lepage inflect --lexicon german.tsv lachen "V;IND;PST;3;SG"
      lepage inflect --lexicon german.tsv --file questions.tsv
      lepage inflect --lexicon german.tsv --paradigm lachen
      lepage inflect --lexicon german.tsv --analyse lachte
      lepage inflect --lexicon german.tsv --score gold.tsv
    """
    if words == ("-",) and file is None:
        words, file = (), "-"
    _check_usage(words, source, file, paradigm, analyse, gold, top)
    from lepage.morphology.inflection.lexicon import Lexicon

    lexicon = Lexicon.load(source, encoding, columns)
    printer = _Printer(as_json, confidence or file is None, explain)
    explain = explain or as_json
    if gold is not None:
        _print_score(lexicon, gold, encoding, printer)
    elif file is not None:
        sys.exit(
            _answer_file(lexicon, file, encoding, paradigm, analyse, top or 1, explain, printer)
        )
    elif paradigm:
        printer.show([_Answer(lexicon.paradigm(*words))])
    else:
        if analyse:
            found = lexicon.analyse(words[0], top or _TOP)
        else:
            _require_a_known_feature(lexicon, words[1])
            found = lexicon.inflect(words[0], words[1], top or _TOP)
            _tell_new_features(lexicon, [words[1]])
        found[1:] = [one for one in found[1:] if top or one.confidence >= _WORTH_SHOWING]
        printer.show([_Answer(found)] if found or as_json else [])
        if not found:
            notice("no analogy leads from a lemma to this form")
            sys.exit(NO_ANSWER)


def _check_usage(
    words: tuple[str, ...],
    source: str,
    file: str | None,
    paradigm: bool,
    analyse: bool,
    gold: str | None,
    top: int | None,
) -> None:
    if paradigm + analyse + (gold is not None) > 1:
        raise click.UsageError("--paradigm, --analyse and --score do not go together")
    if top and (paradigm or gold is not None):
        raise click.UsageError("--top does not go with --paradigm or --score")
    if source == "-" and "-" in (file, gold):
        raise click.UsageError("only one file can be standard input")
    if bool(words) + (file is not None) + (gold is not None) > 1:
        raise click.UsageError("give only one of a question, --file and --score")
    if (
        file is None
        and gold is None
        and len(words) not in ((1,) if analyse else (1, 2) if paradigm else (2,))
    ):
        wanted = "a form" if analyse else "a lemma" if paradigm else "a lemma and a tag"
        raise click.UsageError(f'give {wanted}, or --file; quote what holds spaces or ";"')


def _require_a_known_feature(lexicon: Lexicon, tag: str) -> None:
    from lepage.morphology.inflection.tags import features_of

    if len(lexicon.new_features(tag)) == len(features_of(tag)):
        raise InputError(
            f"the lexicon has no feature of {tag}; its tags are like {lexicon.tags[0]}"
        )


def _tell_new_features(lexicon: Lexicon, tags: Iterable[str]) -> None:
    if new := dict.fromkeys(chain.from_iterable(map(lexicon.new_features, tags))):
        shown = ", ".join([*new][:10]) + (f" and {len(new) - 10} more" if len(new) > 10 else "")
        notice(f"no tag of the lexicon has {shown}, so the answers cannot express that")


def _answer_file(
    lexicon: Lexicon,
    file: str,
    encoding: str,
    paradigm: bool,
    analyse: bool,
    top: int,
    explain: bool,
    printer: _Printer,
) -> int:
    """Print the answers and return the exit status. A bad line keeps its place."""
    from lepage.morphology.inflection.entries import read_questions, read_words

    if paradigm or analyse:
        read = read_words(file, encoding, "form" if analyse else "lemma")
    else:
        read = read_questions(file, encoding, lexicon.tags)
    lines, ahead = tee(read)
    entries = (line.entry for line in ahead if not line.error)
    if analyse:
        found = lexicon.analyse_stream((entry.form for entry in entries), top, explain)
    elif paradigm:
        found = (lexicon.paradigm(entry.lemma) for entry in entries)
    else:
        found = lexicon.inflect_stream(((lemma, tag) for lemma, _, tag in entries), top, explain)
    statuses: set[int] = set()
    tags: dict[str, None] = {}

    def answers() -> Iterator[_Answer]:
        for line in lines:
            answer = _Answer([] if line.error else next(found), line)
            if not answer.found:
                notice(f"{name_of(file)}, line {line.number}: {line.error or 'no answer'}")
            elif line.entry.tag:
                tags[line.entry.tag] = None
            statuses.add(BAD_INPUT if line.error else 0 if answer.found else NO_ANSWER)
            yield answer

    printer.show(answers() if on_terminal() else progress(answers(), "lines"))
    _tell_new_features(lexicon, tags)
    if not statuses:
        notice(f"{name_of(file)} holds no question")
    return max(statuses, default=0)


def _print_score(lexicon: Lexicon, gold: str, encoding: str, printer: _Printer) -> None:
    score = lexicon.score(gold, encoding)
    if printer.as_json:
        print_json(asdict(score) | {"misses": [miss._asdict() for miss in score.misses]})
        return
    print_rows(
        ("measure", "value"),
        [
            ("cells", score.cells),
            ("accuracy", f"{100 * score.accuracy:.2f}"),
            ("mean distance", f"{score.distance:.3f}"),
            ("cells in the lexicon", score.attested),
            ("cells with a new tag", score.new_tags),
        ],
    )
    if printer.explain:
        misses = [
            (lemma, tag, " / ".join(forms), answer) for lemma, tag, forms, answer in score.misses
        ]
        print()
        print_rows(("lemma", "tag", "expected", "answer"), misses)
