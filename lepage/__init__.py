"""Formal analogy on words, sentences and trees.

>>> import lepage
>>> lepage.solve("setzen", "setzte", "lachen")[0].value
'lachte'
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lepage.errors import BudgetError, InputError, LepageError, LimitError

if TYPE_CHECKING:
    from lepage.metric.weights import Weights as Weights
    from lepage.syntax.analysis import Analysis as Analysis

# Names load on first use, because numba and NLTK are slow to import.
_HOMES = {
    "Analysis": "syntax.analysis",
    "Treebank": "syntax.treebank",
    "Weights": "metric.weights",
}

__all__ = ["BudgetError", "InputError", "LepageError", "LimitError"]
__all__ += list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lepage' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"lepage.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return sorted(__all__)
