"""`lepage fetch`."""

import click

from lepage.cli.options import json_option
from lepage.cli.output import notice, print_json, print_rows
from lepage.errors import InputError


def _installed(name: str) -> dict[str, object]:
    """The size and the place of a sound copy; an InputError if there is none."""
    if name == "penn":
        from lepage.syntax.sources import penn_location
        from lepage.syntax.treebank import Treebank

        return {"name": name, "trees": len(Treebank.load(name)), "path": str(penn_location())}
    from lepage.vectors.sources import sample_location
    from lepage.vectors.space import Vectors

    return {"name": name, "words": len(Vectors.load(name)), "path": str(sample_location())}


@click.command("fetch")
@click.argument("name", type=click.Choice(["penn", "word2vec"]))
@click.option("--index", metavar="URL", help="The index.xml of a mirror of NLTK's data.")
@json_option
def command(name: str, index: str | None, as_json: bool) -> None:
    """Download the Penn Treebank or word2vec sample through NLTK.

    The Penn sample is for non-commercial use only. Each goes to NLTK's data folder, which NLTK_DATA
    can name, and becomes the default bank or the default vectors. A sound copy that is there
    already is left as it is.
    """
    from lepage.fetching import PACKAGES, fetch

    package = PACKAGES[name]
    notice(package.terms)
    try:
        row = _installed(name)
        notice("it is installed already")
    except InputError:
        notice(f"the index states these terms: {fetch(package, index)}")
        row = _installed(name)
    if as_json:
        print_json(row | {"terms": package.terms})
    else:
        print_rows(list(row), [list(row.values())])
