"""`lepage clusters`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.output import NO_ANSWER, json_line, notice, on_terminal, print_rows
from lepage.cli.wordlists import Material, word_list_options
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.morphology.clustering.clusters import Cluster, Clusters

_SCREENFUL = 20
_RATIOS_SHOWN = 6


@click.command("clusters")
@word_list_options
@click.option("--max-size", "-M", type=click.IntRange(min=2), help="The most ratios in a cluster.")
@click.option("--exact", is_flag=True, help="Judge analogies by Definition 1.")
@click.option("--counts", is_flag=True, help="With --exact, symbol counts must differ alike too.")
@click.option("--all", "every", is_flag=True, help="Every cluster of large families, not a few.")
def command(material: Material, top: int | None, nlg: bool, as_json: bool, **options: Any) -> None:
    """Find the analogical clusters of a word list or a text.

    A cluster is a set of pairs of which any two make an analogy. Each is a line, a : b :: c : d,
    largest first. A file of such lines is read as clusters, and only filtered.

    \b
      lepage clusters words.txt --min-size 3
      lepage clusters novel.txt --focus walked
    """
    from lepage.morphology.clustering.clusters import NLG, clusters
    from lepage.morphology.clustering.notation import escape, shown
    from lepage.morphology.clustering.spelling import Signs

    if material.tables:
        found = _filtered(material, **options)
    else:
        found = clusters(material.terms, progress=sys.stderr.isatty(), **options)
    if not found:
        notice(f"no cluster among {len(found.terms):,} terms")
        raise click.exceptions.Exit(NO_ANSWER)
    if on_terminal() and not (nlg or as_json):
        count = min(top or _SCREENFUL, len(found))
        print_rows(["size", "cluster"], _previews(found[:count]))
        if count < len(found) or len(found[0]) > _RATIOS_SHOWN:
            notice(
                f"{count:,} of {len(found):,} clusters among {len(found.terms):,} terms; "
                "--nlg or a pipe gives all of them in full"
            )
        return
    if as_json:
        texts = [json_line(shown(term)) for term in found.terms]
        signs = Signs('{"ratios": [[', ", ", "], [", "]]}\n")
    else:
        texts, signs = [*map(escape, found.terms)], NLG
    sys.stdout.buffer.writelines(found.spelled(texts, signs, top, options["workers"]))
    sys.stdout.buffer.flush()


def _filtered(
    material: Material, min_size: int, max_size: int | None, focus: Any, **options: Any
) -> Clusters:
    from lepage.metric.symbols import nfc
    from lepage.morphology.clustering.clusters import Clusters

    if options["exact"] or options["every"]:
        raise InputError(
            "clusters that are read are taken as they are; leave out --exact and --all"
        )
    if any(len(rows[0]) > 2 for rows in material.tables):
        raise InputError("these are grids, not clusters; `lepage grids` reads them")
    focus = nfc(focus) if isinstance(focus, str) else focus
    return Clusters.of(
        rows
        for rows in material.tables
        if min_size <= len(rows) <= (max_size or len(rows))
        and (focus is None or any(focus in row for row in rows))
    )


def _previews(clusters: list[Cluster]) -> Iterator[tuple[str, str]]:
    """Large clusters overlap, so each shows first what those above it do not have."""
    from lepage.morphology.clustering.notation import write_line

    above: set[Any] = set()
    for cluster in clusters:
        if len(cluster) <= _RATIOS_SHOWN:
            yield f"{len(cluster)}", str(cluster)
        else:
            first = sorted(cluster, key=above.__contains__)[:_RATIOS_SHOWN]
            yield f"{len(cluster):,}", write_line(first) + " :: …"
        above.update(cluster)
