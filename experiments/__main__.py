"""`python -m experiments`: make the docs' tables of measured figures anew."""

import logging
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import click

from experiments.tables import ROOT, Table, matched, measured, rewrite

Placed = list[tuple[Path, Table]]


def _say(message: str) -> None:
    click.echo(message, err=True)


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:4]) + (f" and {len(listed) - 4} more" if len(listed) > 4 else "")


def _download(folder: Path, host: str | None) -> bool:
    import pooch

    from experiments.download import HOST, checksums, fill

    pooch.get_logger().setLevel(logging.WARNING)
    _say(f"filling {folder}; each set comes under its own terms, which docs/data.md lists")
    failures, absent, different = fill(folder, checksums(), host or HOST)
    for name, reason in list(failures.items())[:5]:
        _say(f"could not get {name}: {reason}")
    if failures:
        _say(f"{len(failures)} failed; run the command again to try those alone")
    if absent:
        _say(f"absent: {_some(absent)}")
    if different:
        _say(f"not the files behind the docs' figures: {_some(different)}")
    return not failures


def regenerate(command: str, placed: Placed, write: bool, root: Path) -> list[tuple[bool, str]]:
    """Run one experiment. For each table that it leaves alone: whether that is a fault, and why."""
    left, ready = [], []
    for page, table in placed:
        if absent := [module for module in table.needs if find_spec(module) is None]:
            left.append((False, f"{page.name}, {command}: needs {' and '.join(absent)}"))
        else:
            ready.append((page, table))
    if not ready:
        return left
    _say(f"python -m experiments.{command}")
    module, *arguments = shlex.split(command)
    done = subprocess.run(
        [sys.executable, "-m", f"experiments.{module}", *arguments],
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        cwd=root,
    )
    click.echo(done.stdout, nl=False)
    if done.returncode:
        return [*left, (True, f"{command}: ended with status {done.returncode}")]
    changes: dict[Path, list[tuple[Table, Table]]] = {}
    for (page, old), new in zip(ready, matched((t for _, t in ready), done.stdout), strict=True):
        if new is None:
            left.append((True, f"{page.name}, {command}: printed no table headed {old.header}"))
        else:
            changes.setdefault(page, []).append((old, new))
    for page, pairs in changes.items() if write else ():
        rewrite(page, pairs)
        if any(old.rows != new.rows for old, new in pairs):
            _say(f"rewrote {page.name}; check the sentences that quote its figures")
    return left


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("filters", nargs=-1)
@click.option("--write", is_flag=True, help="Put the new tables in the docs, beside printing them.")
@click.option("--list", "listing", is_flag=True, help="Only list the experiments and their pages.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="LEPAGE_DATA",
    help="The data folder.  [default: $LEPAGE_DATA]",
)
@click.option("--download", is_flag=True, help="First download what the data folder lacks.")
@click.option(
    "--mirror", metavar="URL", help="Download from here, with the same paths as GitHub's."
)
@click.pass_obj
def main(
    root: Path | None,
    filters: tuple[str, ...],
    write: bool,
    listing: bool,
    data: Path | None,
    download: bool,
    mirror: str | None,
) -> None:
    """Run the experiments behind the tables of the docs.

    FILTERS keep the experiments whose command or page has one of them in its name.
    """
    root = root or ROOT
    chosen = {
        command: placed
        for command, placed in measured(root).items()
        for names in [[command, *(page.name for page, _ in placed)]]
        if not filters or any(part in name for part in filters for name in names)
    }
    if not chosen:
        raise click.UsageError("no experiment has such a name or page; --list shows them all")
    if (download or not listing) and (data is None or not (download or data.is_dir())):
        raise click.UsageError("name the data folder with --data; --download fills it")
    if data is not None:
        os.environ["LEPAGE_DATA"] = str(data.resolve())
    whole = _download(data, mirror) if download and data else True
    left = []
    for command, placed in chosen.items():
        if listing:
            click.echo(f"{command}\t{' '.join(dict.fromkeys(page.name for page, _ in placed))}")
        elif whole:
            left += regenerate(command, placed, write, root)
    for _, reason in left:
        _say(f"not made anew: {reason}")
    sys.exit(int(not whole or any(fault for fault, _ in left)))


if __name__ == "__main__":
    main(prog_name="python -m experiments")
