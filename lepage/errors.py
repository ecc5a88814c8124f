"""The one family of errors, and the checks on options that every function shares."""

from numbers import Integral


class LepageError(Exception):
    """Something about the input stops the work. The message says what, and the way out."""


class InputError(LepageError, ValueError):
    """A term, option or file cannot be read as given."""


class LimitError(LepageError):
    """The input is past a stated limit."""


class BudgetError(LimitError):
    """An exact search used up its work budget before it had the whole answer."""


def require_count(name: str, value: object, least: int = 1) -> None:
    """Refuse an option that is not a whole number of at least `least`."""
    if not isinstance(value, (int, Integral)) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
