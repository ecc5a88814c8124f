"""`lepage fetch`."""

import click

from lepage.cli.options import json_option
from lepage.cli.output import notice, print_json, print_rows
from lepage.errors import InputError


@click.command("fetch")
@click.argument("name", type=click.Choice(["penn"]))
@click.option("--index", metavar="URL", help="The index.xml of a mirror of NLTK's data.")
@json_option
def command(name: str, index: str | None, as_json: bool) -> None:
    """Download the Penn Treebank sample through NLTK.

    It is for non-commercial use only. It goes to NLTK's data folder, which NLTK_DATA can name, and
    becomes the default bank. A sound copy that is there already is left as it is.
    """
    from lepage.syntax.fetching import PENN_TERMS, fetch_penn
    from lepage.syntax.sources import penn_location
    from lepage.syntax.treebank import Treebank

    notice(PENN_TERMS)
    try:
        bank = Treebank.load(name)
        notice("it is installed already")
    except InputError:
        notice(f"the index states these terms: {fetch_penn(index)}")
        bank = Treebank.load(name)
    row = {"name": name, "trees": len(bank), "path": str(penn_location())}
    if as_json:
        print_json(row | {"terms": PENN_TERMS})
    else:
        print_rows(list(row), [list(row.values())])
