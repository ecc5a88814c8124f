"""One equation as people type it, and its equivalent forms."""

import re
from typing import NamedTuple, TypeVar

from lepage.errors import InputError

Item = TypeVar("Item")

_UNKNOWNS = ("?", "x", "X")
_SPACED_SIGN = re.compile(r"(?<!\S)(::|:|=|∷)(?!\S)")
# For each unknown, the equivalent form that puts it last, as places in A : B :: C : D.
FORMS = {"a": (3, 2, 1, 0), "b": (2, 3, 0, 1), "c": (1, 0, 3, 2), "d": (0, 1, 2, 3)}


class Equation(NamedTuple):
    """The three known terms in their order, and which of "a" to "d" is missing."""

    known: tuple[str, str, str]
    unknown: str = "d"


def split_proportion(text: str) -> list[str] | None:
    """The terms of `A : B :: C : D` or `A : B = C : D`, where D may be missing.

    Terms may hold colons, if the signs between terms have spaces around them.

    >>> split_proportion("a:b::c:?"), split_proportion("9:00 : 9:30 = 10:00 : x")
    (['a', 'b', 'c', '?'], ['9:00', '9:30', '10:00', 'x'])
    """
    parts = _SPACED_SIGN.split(text)
    signs = parts[1::2]
    if len(signs) in (2, 3) and signs[1] != ":" and set(signs[::2]) == {":"}:
        return [part.strip() for part in parts[::2]]
    parts = text.replace("∷", "::").split(":")
    if len(parts) in (4, 5) and not parts[2]:
        del parts[2]
    elif len(parts) == 3 and parts[1].count("=") == 1:
        parts[1:2] = parts[1].split("=")
    else:
        return None
    return [part.strip() for part in parts]


def equation_of(terms: list[str]) -> Equation | None:
    """Three terms, or four of which one stands for the unknown. None if four are all known."""
    if len(terms) == 3:
        return Equation((terms[0], terms[1], terms[2]))
    for mark in _UNKNOWNS:
        places = [place for place, term in enumerate(terms) if term == mark]
        if len(places) > 1 and places[-1] != 3:
            raise InputError(f"{mark!r} stands twice; mark the one unknown with '?'")
        if places:
            a, b, c = terms[: places[-1]] + terms[places[-1] + 1 :]
            return Equation((a, b, c), "abcd"[places[-1]])
    return None if terms[3] else equation_of(terms[:3])


def with_unknown(known: tuple[Item, ...], unknown: str, value: Item) -> list[Item]:
    """The four terms in their places."""
    place = "abcd".index(unknown)
    return [*known[:place], value, *known[place:]]


def unknown_last(known: tuple[Item, Item, Item], unknown: str) -> tuple[Item, Item, Item]:
    """The three known terms, in the order of an equivalent equation whose unknown is D.

    >>> unknown_last(("setzte", "lachen", "lachte"), "a")
    ('lachte', 'lachen', 'setzte')
    """
    if unknown not in FORMS:
        raise InputError(f"unknown must be 'a', 'b', 'c' or 'd', not {unknown!r}")
    if unknown == "d":
        return known
    terms = with_unknown(known, unknown, known[0])
    a, b, c, _ = (terms[place] for place in FORMS[unknown])
    return a, b, c
