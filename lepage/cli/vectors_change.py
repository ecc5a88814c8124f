"""Vectors from a corpus, and the probes of change over time."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.options import encoding_option, json_option
from lepage.cli.spaces import limit_option, load_vectors
from lepage.cli.vectors_shared import (
    check_output,
    described,
    draw,
    output_option,
    picture_option,
    report,
    report_saved,
    seed_option,
    words_of,
)
from lepage.extras import optional

if TYPE_CHECKING:
    from lepage.vectors.probes import Corpus

_COUNT = click.IntRange(min=1)
_ENOUGH_WORDS = 10_000_000

among_option = click.option(
    "--among",
    type=_COUNT,
    metavar="N",
    help="Use the first N words of each space alone; train writes the commonest first.",
)


def _training(methods: list[str], min_count: int) -> Callable[[Callable[..., None]], Any]:
    """The options of a command that reads a corpus and trains on it."""
    wider = ", or 2,000 for ppmi" * ("ppmi" in methods)
    options = [
        click.argument("sources", metavar="CORPUS...", nargs=-1, required=True),
        click.option("--method", type=click.Choice(methods), default="svd", show_default=True),
        click.option("--dimensions", type=_COUNT, help=f"[default: 100{wider}]"),
        click.option("--window", type=_COUNT, default=4, show_default=True, help="Words a side."),
        click.option(
            "--min-count",
            type=_COUNT,
            default=min_count,
            show_default=True,
            help="Drop rarer words.",
        ),
        click.option("--tokenized", is_flag=True, help="A sentence a line, its words as they are."),
        click.option("--skip-bad-bytes", is_flag=True, help="For a corpus of mixed encodings."),
        seed_option,
        encoding_option,
        json_option,
    ]

    def decorate(function: Callable[..., None]) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _reader(options: dict[str, Any]) -> Callable[..., Corpus]:
    """`Corpus.load` with its options, which are taken out of those for training."""
    from lepage.vectors.probes import Corpus

    if options["method"] == "skip-gram":
        optional("gensim", "train", "skip-gram")
    names = ("encoding", "tokenized", "skip_bad_bytes")
    return partial(Corpus.load, **{name: options.pop(name) for name in names})


@click.command()
@output_option
@click.option("--years", metavar="FROM-TO", help="Only texts with such a year in their name.")
@_training(["svd", "ppmi", "skip-gram"], min_count=5)
def train(
    sources: tuple[str, ...], output: str, years: str | None, as_json: bool, **options: Any
) -> None:
    """Make vectors from your own corpus.

    A CORPUS is a file, a folder or a zip archive of plain text.
    """
    from lepage.vectors import probes

    check_output(output, sources)
    span = re.fullmatch(r"(\d{4})(?:[-–:](\d{4}))?", years or "")
    if years is not None and span is None:
        raise click.UsageError(f"--years takes a year or a span such as 1900-1949, not {years}")
    corpus = _reader(options)(*sources)
    if span:
        corpus = corpus.between(int(span[1]), int(span[2] or span[1]))
    report_saved(as_json, probes.train(corpus, **options), output, tokens=len(corpus))


@click.command()
@click.argument("old")
@click.argument("new")
@output_option
@among_option
@limit_option
@encoding_option
@json_option
def align(
    old: str,
    new: str,
    output: str,
    among: int | None,
    limit: int | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Turn the OLD vectors to fit the NEW (Procrustes)."""
    from lepage.vectors import probes

    check_output(output, [old, new])
    before, after = (load_vectors(source, encoding, limit) for source in (old, new))
    report_saved(as_json, probes.align(before, after, among=among), output)


@click.command()
@click.argument("old")
@click.argument("new")
@click.argument("words", metavar="[LIST]", required=False)
@click.option("--top", type=_COUNT, default=20, show_default=True, help="Words to show.")
@click.option(
    "--neighbours", type=click.IntRange(min=0), default=5, show_default=True, help="For each word."
)
@among_option
@limit_option
@encoding_option
@json_option
def displacement(
    old: str,
    new: str,
    words: str | None,
    limit: int | None,
    encoding: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Show how far words moved, with old and new neighbours.

    OLD and NEW are files of vectors, which need not be aligned. Without a LIST, a file or a,b,c,
    the words that moved furthest are shown.
    """
    from lepage.vectors import probes

    listed = None if words is None else words_of(words, encoding)
    before, after = (load_vectors(source, encoding, limit) for source in (old, new))
    shifts = probes.displacement(before, after, listed, **options)
    report(
        as_json,
        list(map(described, shifts)),
        ["word", "distance", f"rank of {shifts[0].among:,}", "old neighbours", "new neighbours"],
        ([s.word, s.distance, s.rank, " ".join(s.old), " ".join(s.new)] for s in shifts),
    )


@click.command()
@click.option("--periods", type=click.IntRange(min=2), help="Parts of like size.  [default: 2]")
@click.option(
    "--split", "splits", type=_COUNT, multiple=True, metavar="YEAR", help="Start a period here."
)
@click.option("--words", type=_COUNT, default=5000, show_default=True, help="The most to fit.")
@picture_option
@_training(["svd", "skip-gram"], min_count=20)
def laws(
    sources: tuple[str, ...],
    periods: int | None,
    splits: tuple[int, ...],
    picture: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit Hamilton's two laws of semantic change.

    A CORPUS is a file, a folder or a zip archive of plain text, dated by the year in each file's
    name. If there are no years, each CORPUS is a period, oldest first. The control repeats the fit
    with the sentences shuffled between periods.
    """
    from lepage.vectors import probes

    if periods and splits:
        raise click.UsageError("give --periods or --split, not both")
    read = _reader(options)
    corpus = read(*sources)
    if len(sources) > 1 and not (periods or splits or any(text.year for text in corpus.texts)):
        parts = {source: read(source) for source in sources}
    else:
        parts = corpus.periods(splits or periods or 2)
    found = probes.laws_of_change(parts, **options)
    draw(found, picture)
    summary = "; ".join(f"{name} has {size:,} words" for name, size in found.periods.items())
    if min(found.periods.values()) < _ENOUGH_WORDS:
        summary += ": only enough for a demonstration"
    rows = (
        [name, cause, *described(getattr(fit, cause)).values(), fit.r_squared, fit.mean_distance]
        for name, fit in (("dated", found.observed), ("control", found.control))
        for cause in ("frequency", "polysemy")
    )
    header = ["corpus", "cause", "slope", "low", "high", "R²", "mean distance"]
    report(as_json, found, header, rows, summary)


COMMANDS = (train, align, displacement, laws)
