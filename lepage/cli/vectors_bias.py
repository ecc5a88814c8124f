"""The probes of bias."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click

from lepage.cli.output import notice
from lepage.cli.spaces import load_vectors
from lepage.cli.vectors_shared import (
    Probing,
    check_output,
    draw,
    name_of_list,
    output_option,
    picture_option,
    probing,
    report,
    report_each,
    report_saved,
    seed_option,
)
from lepage.errors import InputError

_ENDS_SHOWN = 10

keep_option = click.option(
    "--keep", metavar="LIST", help="Words that rightly have a side, such as king and queen."
)
equalise_option = click.option(
    "--equalise", metavar="PAIRS", help="Pairs to make mirror images.  [default: PAIRS]"
)


@click.command()
@click.argument("lists", metavar="FILE | X Y A B", nargs=-1, required=True)
@click.option(
    "--permutations",
    type=click.IntRange(min=1),
    default=100_000,
    show_default=True,
    help="Partitions to draw; if there are no more than this, all are tried.",
)
@seed_option
@probing
def weat(probe: Probing, lists: tuple[str, ...], permutations: int, seed: int) -> None:
    """Run Caliskan's word embedding association test.

    Do the targets X lean to the attributes A, rather than B, more than the targets Y do? Each is
    a file or a,b,c. One FILE holds tests as JSON, or a test as four named columns.
    """
    from lepage.vectors import probes
    from lepage.vectors.probes.lists import WeatLists

    if len(lists) not in (1, 4):
        raise click.UsageError("give one file of tests, or four lists")
    tests = (
        probes.read_weat(lists[0], probe.encoding)
        if len(lists) == 1
        else [WeatLists(tuple(map(name_of_list, lists)), tuple(map(probe.words, lists)))]
    )
    results, vectors = [], probe.vectors
    for names, (x, y, a, b) in tests:
        name = "{} / {} : {} / {}".format(*names)
        try:
            found = probes.weat(
                vectors,
                x,
                y,
                a,
                b,
                permutations=permutations,
                seed=seed,
                exact_case=probe.exact_case,
            )
        except InputError as error:
            notice(f"{name}: {error}")
        else:
            results.append((name, found))
    if results:
        report_each(
            probe.as_json,
            results,
            ["effect size", "p", "p from", "words found"],
            lambda found: [
                found.effect_size,
                f"{found.p:.2g}",
                "all partitions" if found.exact else "a sample",
                "/".join(map(str, found.sizes)),
            ],
        )
    if len(results) < len(tests):
        raise InputError(f"{len(tests) - len(results)} of {len(tests)} tests could not be run")


@click.command()
@click.argument("pairs")
@click.argument("words", metavar="[LIST]", required=False)
@probing
def direction(probe: Probing, pairs: str, words: str | None) -> None:
    """Find Bolukbasi's direction, and how words lean on it.

    PAIRS defines it: a file, or she:he,woman:man. A positive leaning is towards the first word of
    each pair. Without a LIST, the ten words at each end are shown.
    """
    from lepage.vectors import probes

    defining, listed = probe.pairs(pairs), None if words is None else probe.words(words)
    found = probes.direction(probe.vectors, defining, listed, exact_case=probe.exact_case)
    summary = (
        f"the direction has {found.explained:.0%} of the variance of {len(found.pairs)} pairs; "
        f"direct bias {found.direct_bias:.3f} over {len(found.leanings):,} words"
    )
    if words is None:
        every = list(found.leanings.items())
        found = replace(found, leanings=dict(every[:_ENDS_SHOWN] + every[-_ENDS_SHOWN:]))
    report(probe.as_json, found, ["word", "leaning"], found.leanings.items(), summary)


@click.command()
@click.argument("pairs")
@keep_option
@equalise_option
@output_option
@probing
def debias(probe: Probing, pairs: str, keep: str | None, equalise: str | None, output: str) -> None:
    """Neutralise and equalise, and save the vectors.

    PAIRS defines the direction: a file, or she:he,woman:man. This hides a bias and does not remove
    it, as `lepage vectors remains` shows.
    """
    from lepage.vectors import probes

    check_output(output, [probe.source, pairs, keep, equalise])
    defining, kept = probe.pairs(pairs), probe.words(keep) if keep else ()
    mirrored = probe.pairs(equalise) if equalise else None
    found = probes.debias(probe.vectors, defining, kept, mirrored, exact_case=probe.exact_case)
    report_saved(probe.as_json, found, output)


@click.command()
@click.argument("pairs")
@keep_option
@click.option("--after", metavar="FILE", help="Debiased vectors.  [default: as from debias]")
@click.option(
    "--size",
    type=int,
    default=500,
    show_default=True,
    help="How many of the most biased words to take from each end.",
)
@click.option("--all-words", is_flag=True, help="Also words with capitals, digits or punctuation.")
@seed_option
@probing
def remains(
    probe: Probing, pairs: str, keep: str | None, after: str | None, **options: Any
) -> None:
    """Check whether debiased words still cluster.

    This is Gonen and Goldberg's check. PAIRS defines the direction: a file, or she:he,woman:man.
    Were the bias gone, clustering and classifier would fall to 0.5, and the others to 0.
    """
    from lepage.vectors import probes

    defining, kept = probe.pairs(pairs), probe.words(keep) if keep else ()
    before, exact = probe.vectors, probe.exact_case
    debiased = (
        probes.debias(before, defining, kept, exact_case=exact)
        if after is None
        else load_vectors(after, probe.encoding, probe.limit)
    )
    found = probes.remaining_bias(before, debiased, defining, kept, exact_case=exact, **options)
    measures = ("projection", "clustering", "classifier", "neighbours")
    rows = ([measure, *getattr(found, measure)] for measure in measures)
    report(probe.as_json, found, ["measure", "before", "after"], rows)


@click.command()
@click.argument("words", metavar="LIST")
@click.argument("first")
@click.argument("second")
@click.option("--shares", metavar="FILE", help="A table with each word's share of the first group.")
@click.option("--column", metavar="NAME", help="The column of shares, if there are several.")
@click.option("--year", type=int, help="The year of the shares.  [default: the last]")
@picture_option
@probing
def norms(
    probe: Probing,
    words: str,
    first: str,
    second: str,
    shares: str | None,
    column: str | None,
    year: int | None,
    picture: str | None,
) -> None:
    """Set Garg's relative norm difference against census shares.

    LIST holds words such as occupations, and FIRST and SECOND the words for two groups. Each is a
    file or a,b,c. A positive difference is nearer to FIRST.
    """
    from lepage.vectors import probes

    if shares is None and (column, year) != (None, None):
        raise click.UsageError("--column and --year describe the table of --shares")
    listed, one, other = map(probe.words, (words, first, second))
    known = None if shares is None else probes.read_shares(shares, probe.encoding, column, year)
    found = probes.relative_norms(
        probe.vectors, listed, one, other, known, exact_case=probe.exact_case
    )
    draw(found, picture)
    summary = f"mean difference {found.mean:.3f}"
    if fit := found.fit:
        summary += f"; against the shares of {fit.words} words, r = {fit.r:.3f} (p = {fit.p:.2g})"
    ranked = sorted(found.differences.items(), key=lambda item: -item[1])
    rows = ([word, value, *[found.shares.get(word, "")] * bool(fit)] for word, value in ranked)
    report(probe.as_json, found, ["word", "difference", *["share"] * bool(fit)], rows, summary)


COMMANDS = (weat, direction, debias, remains, norms)
