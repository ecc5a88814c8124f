"""The usual lines of a text file of vectors, read by a kernel."""

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, lean
from lepage.vectors.arrays import Bytes, Floats, Rows

_TAB, _NEWLINE, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"
_LOWER_CASE = 32
_MOST_DIGITS = 19
"""As many as 64 bits hold."""

POWERS = np.array([float(10**power) for power in range(64)])


@inline
def _digits(text: Bytes, at: int, value: np.uint64) -> tuple[int, np.uint64]:
    """Append the digits at `at` to `value`."""
    while True:
        digit = np.uint64(text[np.uint64(at)]) - np.uint64(_ZERO)
        if digit > np.uint64(9):
            return at, value
        value = value * np.uint64(10) + digit
        at += 1


@inline
def _number(text: Bytes, at: int, powers: NDArray[np.float64]) -> tuple[int, float]:
    """The end and the value of the decimal at `at`; the end is -1 if there is none."""
    negative = text[np.uint64(at)] == _MINUS
    start = first = at + negative
    at, value = _digits(text, start, np.uint64(0))
    count, exponent = at - start, 0
    if text[np.uint64(at)] == _POINT:
        start = at + 1
        at, value = _digits(text, start, value)
        count, exponent = count + at - start, start - at
    # Zeros before the first other digit take no room.
    while count > _MOST_DIGITS and (text[first] == _ZERO or text[first] == _POINT):
        count -= text[first] == _ZERO
        first += 1
    if text[np.uint64(at)] | _LOWER_CASE == _E:
        sign = text[at + 1]
        start = at + 1 + (sign == _MINUS) + (sign == _PLUS)
        at, power = _digits(text, start, np.uint64(0))
        if not 0 < at - start < 4:
            return -1, 0.0
        exponent += -int(np.int64(power)) if sign == _MINUS else int(np.int64(power))
    if not 0 < count <= _MOST_DIGITS or not -len(powers) < exponent < _MOST_DIGITS:
        return -1, 0.0
    size = value / powers[np.uint64(-exponent)] if exponent < 0 else value * powers[exponent]
    return at, float(size) * (1 - 2 * negative)


@lean
def read_plain_lines(
    text: Bytes, at: int, powers: NDArray[np.float64], out: Floats, spans: Rows
) -> tuple[int, int]:
    """Read lines of one word and a row of short decimals, up to the first line that is otherwise.

    `text` ends in a newline, which ends every scan. Line `i` goes to `out[i]`, and the place of its
    word to `spans[i]`. Returns the number of lines read and where the next one starts.
    """
    for line in range(len(out)):
        start = at
        if at == len(text):
            return line, start
        while text[at] > _SPACE:
            at += 1
        if at == start:
            return line, start
        spans[line, 0], spans[line, 1] = start, at
        for column in range(out.shape[1]):
            before = at
            while (text[np.uint64(at)] == _SPACE) | (text[np.uint64(at)] == _TAB):
                at += 1
            if at == before:
                return line, start
            at, out[line, column] = _number(text, at, powers)
            if at < 0:
                return line, start
        while (text[at] == _SPACE) | (text[at] == _TAB) | (text[at] == _RETURN):
            at += 1
        if text[at] != _NEWLINE:
            return line, start
        at += 1
    return len(out), at
