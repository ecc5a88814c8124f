"""Libraries that only some users need, imported when they are asked for."""

from importlib import import_module
from typing import Any

from lepage.errors import LepageError


def optional(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that says how to install the extra that brings it.

    >>> optional("absent.part", "plot", "this")
    Traceback (most recent call last):
    lepage.errors.LepageError: this needs absent: in a clone of lepage, run pip install ".[plot]"
    """
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        raise LepageError(
            f'{purpose} needs {library}: in a clone of lepage, run pip install ".[{extra}]"'
        ) from None
