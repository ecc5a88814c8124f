"""The entry point: finds a command, and turns errors into messages and exit statuses."""

import gc
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from lepage.cli.output import BAD_INPUT, notice
from lepage.cli.startup import prepare_process
from lepage.errors import LepageError

COMMANDS = (
    "solve",
    "check",
    "distance",
    "parse",
    "generate",
    "match",
    "evaluate",
    "audit",
    "draw",
    "inflect",
    "clusters",
    "grids",
    "compare",
    "vectors",
    "fetch",
)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


class _Commands(click.Group):
    """Imports only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lepage.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("lepage"), _Notices()
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            return super().invoke(ctx)
        except LepageError as error:
            notice(str(error))
            ctx.exit(BAD_INPUT)
        finally:
            logger.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lepage", prog_name="lepage")
def main() -> None:
    """Formal analogy on words, sentences and trees.

    \b
      lepage solve "setzen : setzte :: lachen : x"
      lepage parse "the green lamp turns off"

    Exit status: 0 done, 1 no solution or does not hold, 2 bad input.
    """


def run() -> None:
    """Run as a process."""
    prepare_process()
    try:
        try:
            main(prog_name="lepage")
        finally:
            sys.stdout.flush()
    except MemoryError:
        _give_up("out of memory; use a smaller input or fewer --workers")
    except OSError as error:
        # Files are opened where their errors can name them, which leaves standard output.
        _give_up(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    finally:
        # A last search for cycles among numba's objects would take a tenth of a short run.
        gc.freeze()


def _give_up(message: str) -> NoReturn:
    with suppress(OSError):
        notice(message)
    # Python would try to write what is left of the output, and complain again.
    os._exit(BAD_INPUT)
