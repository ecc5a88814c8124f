"""The probes of similarity, and the three pictures."""

from __future__ import annotations

import click

from lepage.cli.vectors_shared import (
    Probing,
    draw,
    name_of_list,
    picture_option,
    probing,
    report,
    report_each,
)


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--column", metavar="NAME", help="The column of ratings.  [default: the first]")
@probing
def similarity(probe: Probing, files: tuple[str, ...], column: str | None) -> None:
    """Correlate cosines with people's ratings of word pairs.

    A file has two words and a rating a row, as WordSim-353 and SimLex-999 do.
    """
    from lepage.vectors import probes

    sets = [(name_of_list(f), probes.read_ratings(f, probe.encoding, column)) for f in files]
    report_each(
        probe.as_json,
        [(n, probes.similarity(probe.vectors, r, exact_case=probe.exact_case)) for n, r in sets],
        ["Spearman", "low", "high", "Pearson", "covered", "pairs"],
        lambda found: [found.spearman, *found.interval, found.pearson, found.covered, found.pairs],
    )


@click.command()
@click.argument("files", nargs=-1, required=True)
@probing
def synonyms(probe: Probing, files: tuple[str, ...]) -> None:
    """Answer multiple-choice synonym questions.

    A row has a word and its choices. The right one comes first, unless a last column repeats it
    or gives its letter or number.
    """
    from lepage.vectors import probes

    sets = [(name_of_list(file), probes.read_questions(file, probe.encoding)) for file in files]
    report_each(
        probe.as_json,
        [(n, probes.synonyms(probe.vectors, q, exact_case=probe.exact_case)) for n, q in sets],
        ["accuracy", "of covered", "chance", "right", "covered", "questions"],
        lambda f: [f.accuracy, f.covered_accuracy, f.chance, f.right, f.covered, f.questions],
    )


@click.command()
@click.argument("pairs")
@picture_option
@probing
def offsets(probe: Probing, pairs: str, picture: str | None) -> None:
    """Lay out word pairs as arrows in two dimensions.

    PAIRS is a file or a:b,c:d. A pair's agreement is its offset's mean cosine with the others.
    """
    from lepage.vectors import probes

    listed = probe.pairs(pairs)
    found = probes.offsets(probe.vectors, listed, exact_case=probe.exact_case)
    draw(found, picture)
    rows = zip(found.pairs, found.agreements, found.points, strict=True)
    report(
        probe.as_json,
        found,
        ["from", "to", "agreement", "from x", "from y", "to x", "to y"],
        ([*pair, agreement, *points.ravel()] for pair, agreement, points in rows),
        f"mean agreement {found.agreement:.3f}; variance in the plane {found.explained:.0%}",
    )


@click.command()
@click.argument("lists", metavar="LIST...", nargs=-1, required=True)
@picture_option
@probing
def dendrogram(probe: Probing, lists: tuple[str, ...], picture: str | None) -> None:
    """Cluster words into a tree.

    A LIST is a file or a,b,c. The words come in the tree's order, each with the cosine distance
    at which it joins the one above.
    """
    from lepage.vectors import probes

    words = [word for argument in lists for word in probe.words(argument)]
    found = probes.dendrogram(probe.vectors, words, exact_case=probe.exact_case)
    draw(found, picture)
    rows = zip(found.words, ["", *found.joins[1:]], strict=True)
    report(probe.as_json, found, ["word", "joins the one above at"], rows)


@click.command("map")
@click.argument("lists", metavar="LIST...", nargs=-1, required=True)
@click.option(
    "--perplexity", type=click.FloatRange(min=1), default=30, help="About how many words are near."
)
@picture_option
@probing
def word_map(
    probe: Probing, lists: tuple[str, ...], perplexity: float, picture: str | None
) -> None:
    """Lay out words on a t-SNE map.

    A LIST is a file or a,b,c. Each gets its own colour.
    """
    from lepage.vectors import probes

    names = list(map(name_of_list, lists))
    names = names if len(set(names)) == len(names) else list(lists)
    groups = dict(zip(names, map(probe.words, lists), strict=True))
    found = probes.word_map(
        probe.vectors, groups, perplexity=perplexity, exact_case=probe.exact_case
    )
    draw(found, picture)
    rows = zip(found.words, found.groups, *found.points.T, strict=True)
    summary = f"trustworthiness {found.trustworthiness:.3f}"
    report(probe.as_json, found, ["word", "list", "x", "y"], rows, summary)


COMMANDS = (similarity, synonyms, offsets, dendrogram, word_map)
