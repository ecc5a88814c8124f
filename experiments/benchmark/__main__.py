"""`python -m experiments.benchmark`: a table for each area of the product."""

import os
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import click

from experiments.benchmark.cases import AREAS, Case, all_cases
from experiments.benchmark.timing import Job, Timing, apart, command_lines, measure
from experiments.common import data_folder, print_table
from lepage.cli.output import progress


def shown(seconds: float) -> str:
    """
    >>> shown(0.00123), shown(0.25), shown(12.34)
    ('1.2 ms', '250 ms', '12 s')
    """
    value, unit = next(
        (
            (seconds * scale, unit)
            for scale, unit in ((1, "s"), (1e3, "ms"))
            if seconds * scale >= 1
        ),
        (seconds * 1e6, "µs"),
    )
    return f"{value:.{0 if value >= 10 else 1 if value >= 1 else 2}f} {unit}"


def _row(case: Case, large: bool, timing: Timing) -> list[str]:
    names = "" if large else ", ".join(f"`{name}`" for name in case.names)
    peer, ratio = timing.peer and f"{timing.peer}: absent", ""
    if timing.peer_warm is not None:
        times = timing.peer_warm / timing.warm
        peer = f"{timing.peer}: {shown(timing.peer_warm)}"
        ratio = f"{times:.{0 if times >= 10 else 1 if times >= 1 else 2}f}×"
    memory = f"{timing.megabytes:,.0f} MB"
    return [names, timing.label, shown(timing.cold), shown(timing.warm), memory, peer, ratio]


def _is_wanted(case: Case, part: str) -> bool:
    return case.area == part if part in AREAS else any(part in name for name in case.names)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("filters", nargs=-1)
@click.option("--seed", default=0, help="Another seed gives another language and other samples.")
@click.option("--size", type=click.Choice(["small", "large"]), help="Only inputs of this size.")
@click.option(
    "--compile", "compiling", is_flag=True, help="Cold runs have no compiled code either."
)
def main(filters: tuple[str, ...], seed: int, size: str | None, compiling: bool) -> None:
    """Time the public functions and commands, cold and warm, beside their peers.

    FILTERS are areas (words, trees, morphology, vectors, probes) or parts of names.
    """
    cases, failed = all_cases(), False
    chosen = [
        number
        for number, case in enumerate(cases)
        if not filters or any(_is_wanted(case, part) for part in filters)
    ]
    if not chosen:
        raise click.UsageError("no area, function or command has such a name")
    chosen.sort(key=lambda number: (AREAS.index(cases[number].area), cases[number].is_command))
    sizes = [size == "large"] if size else [False, True]
    with tempfile.TemporaryDirectory() as folder:
        # Making the inputs has a cache of its own, and leaves the user's alone.
        os.environ |= {"LEPAGE_CACHE": folder, "NLTK_DATA": str(data_folder() / "nltk_data")}
        for area, numbers in groupby(chosen, lambda number: cases[number].area):
            jobs = [Job(number, large, seed, Path(folder)) for number in numbers for large in sizes]
            commands = [job for job in jobs if cases[job.number].is_command]
            lines = dict(zip(commands, apart(command_lines, commands), strict=True))
            rows = []
            for job in progress(jobs, "cases", len(jobs)):
                case = cases[job.number]
                try:
                    timing = measure(job, lines.get(job), compiling)
                except (Exception, SystemExit) as error:
                    click.echo(f"{case.names[0]} failed: {error!r}", err=True)
                    failed = True
                else:
                    rows.append(_row(case, job.large and not size, timing))
            print_table([area, "input", "cold", "warm", "peak memory", "peer, warm", "ratio"], rows)
    sys.exit(int(failed))


if __name__ == "__main__":
    main(prog_name="python -m experiments.benchmark")
