"""Options that several commands share."""

import sys

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of input files."
)

workers_option = click.option(
    "--workers", type=click.IntRange(min=1), help="Threads to use.  [default: every core]"
)


def input_file(arguments: tuple[str, ...], file: str | None, noun: str) -> str | None:
    """The file to read: `--file`, or standard input if no argument gives the one `noun`."""
    if arguments and file is not None:
        raise click.UsageError(f"give a {noun} or --file, not both")
    if not arguments and file is None and sys.stdin.isatty():
        raise click.UsageError(f"give a {noun}, or --file")
    return "-" if file is None and arguments in ((), ("-",)) else file
