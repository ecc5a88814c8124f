"""Options that several commands share."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of input files."
)

workers_option = click.option(
    "--workers", type=click.IntRange(min=1), help="Threads to use.  [default: every core]"
)
