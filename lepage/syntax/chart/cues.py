"""Evidence for a tag or a bracket from bank spans with the same edges and neighbours.

A cue is something that a span can share with bank spans: its first word, the ending of the word
before it, the tags on both sides of its right edge. Each cue votes for the labels that it came
with in the bank, with weights fitted by multinomial logistic regression.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lepage.compiled import kernel
from lepage.prefetching import prefetch
from lepage.syntax.chart.tables import Floats, Ints, Keys, mix
from lepage.syntax.chart.words import COLUMNS, MARGIN

_LENGTH, _RUN, _KINDS, _ENDED = -2, -3, -4, -1
_WHOLE = {"length": _LENGTH, "run": _RUN, "kinds": _KINDS}


def _templates(text: str) -> Ints:
    """Cues as rows of (column, edge, offset).

    ``tag[-1`` is the tag before a span, ``tag[0`` its first, ``tag]0`` its last and ``tag]1`` the
    one after it. ``run`` is its sequence of tags without repeats, ``kinds`` their set.
    """
    cues = [cue.split("&") for cue in text.split()]
    rows = np.full((len(cues), 4, 3), _ENDED, np.int32)
    for row, cue in zip(rows, cues, strict=True):
        for place, part in enumerate(cue):
            name, _, offset = part.replace("]", "[").partition("[")
            whole = name in _WHOLE
            row[place] = (_WHOLE[name], 0, 0) if whole else (COLUMNS[name], "]" in part, offset)
    return rows


TAG_CUES = _templates(
    """word[0 lower[0 shape[0 end1[0 end2[0 end3[0 end4[0 start1[0 start3[0 usual[0 all[0
    shape[0&end2[0 shape[0&shape[-1 shape[0&shape[1 shape[-1&shape[0&shape[1
    lower[-1 lower[1 lower[-2 lower[2 end3[-1 end3[1 all[-1 all[1 all[-2 all[2
    usual[-1&usual[1 usual[-2&usual[-1 usual[1&usual[2 lower[-1&lower[0 lower[0&lower[1
    all[0&usual[-1 all[0&usual[1 lower[0&usual[-1 lower[0&usual[1 all[0&lower[-1
    stem[0&end1[0 stem[0&end2[0"""
)
KIN_CUES = _templates(
    """kin[0 sure[0 second[0 kin[0&shape[0 kin[0&end2[0 kin[0&usual[-1 kin[0&usual[1 kin[-1 kin[1
    kin[0&all[0"""
)
"""More cues for a tag, where there are vectors."""

SPAN_CUES = _templates(
    """length run kinds run&tag[-1 run&tag]1 run&tag[-1&tag]1 kinds&tag[0 kinds&tag]1
    lower[0 lower]0 lower[-1 lower]1 end2]0 end2[-1
    tag[0&length tag]0&length tag[-1&tag[0 tag]0&tag]1 tag[0&tag]0 tag[-1&tag]1
    tag[-2&tag[-1&tag[0 tag[-1&tag[0&tag[1 tag]-1&tag]0&tag]1 tag]0&tag]1&tag]2
    tag[-1&tag[0&tag]1 tag[0&tag]0&tag]1 tag[-1&tag[0&tag]0 tag[-1&tag[0&tag]0&tag]1
    lower[-1&tag[0 tag[-1&lower[0 lower]0&tag]1 tag]0&lower]1 lower[-1&lower[0 lower]0&lower]1
    lower[0&tag]1 lower[-1&tag]1 tag[0&lower]1 lower[0&lower]1 lower[-1&lower]1 tag[-1&lower]1
    lower[0&tag]0 lower[0&tag[1 tag[0&tag]1&length shape[0&shape]0&shape]1"""
)
_TAG = COLUMNS["tag"]
_MOST_WEIGHTS = 6_000_000


class Voters(NamedTuple):
    """The weights of all cues: a cue's key picks a row, with a column for each label.

    ``squares`` has each row's sum of squared gradients, with which teaching can go on.
    """

    cues: Ints
    weights: Floats
    squares: Floats


@kernel
def _vote(
    cues: Ints,
    weights: Floats,
    squares: Floats,
    atoms: Keys,
    spans: Ints,
    truth: Ints,
    rate: float,
    chances: Floats,
) -> None:
    """chances[s] = softmax of the sum of the weights of span s's cues.

    With a positive rate, each span then moves its cues' weights towards its true label (AdaGrad,
    with one sum of squared gradients a cue), and only the last row of ``chances`` is kept.
    """
    width = weights.shape[1]
    rows = np.empty(len(cues), np.int64)
    votes = np.empty(width, np.float32)
    for s in range(len(spans)):
        first, last = spans[s, 0], spans[s, 1] - 1
        # Teaching takes spans in random order, and would spend half its time waiting for memory.
        soon = min(s + 2, len(spans) - 1)
        prefetch(atoms, spans[soon, 0] - MARGIN, 2 * MARGIN)
        prefetch(atoms, spans[soon, 1] - MARGIN, 2 * MARGIN)
        run, kinds = 0, 0
        for i in range(first, last + 1):
            kinds |= 1 << (atoms[i, _TAG] % 61)
            if i == first or atoms[i, _TAG] != atoms[i - 1, _TAG]:
                run = run * 1000003 + atoms[i, _TAG] + 1
        length = last - first
        if length > 4:
            length = 5 + (length > 6) + (length > 9) + (length > 14) + (length > 22)
        for c in range(len(cues)):
            key = c + 1
            for part in range(4):
                column = cues[c, part, 0]
                if column == _ENDED:
                    break
                if column >= 0:
                    atom = atoms[(last if cues[c, part, 1] else first) + cues[c, part, 2], column]
                else:
                    atom = length if column == _LENGTH else run if column == _RUN else kinds
                key = mix(key, atom)
            rows[c] = key & (len(weights) - 1)
            prefetch(weights, rows[c], 1)
        for k in range(width):
            votes[k] = 0.0
        for c in range(len(cues)):
            row = rows[c]
            for k in range(width):
                votes[k] += weights[row, k]
        top, total = votes[0], np.float32(0.0)
        for k in range(width):
            top = max(top, votes[k])
        for k in range(width):
            votes[k] = np.exp(votes[k] - top) if votes[k] > top - 20 else np.float32(2e-9)
            total += votes[k]
        for k in range(width):
            votes[k] /= total
            chances[min(s, len(chances) - 1), k] = votes[k]
        if rate > 0 and votes[truth[s]] < 0.995:
            votes[truth[s]] -= 1
            square = votes[truth[s]] ** 2
            for c in range(len(cues)):
                row = rows[c]
                squares[row] += square
                step = np.float32(rate / np.sqrt(squares[row]))
                for k in range(width):
                    weights[row, k] -= step * votes[k]


def new_voters(cues: Ints, labels: int, words: int) -> Voters:
    """Voters that know nothing yet, with room for a bank of this many words."""
    rows = min(8 * words + 4096, max(_MOST_WEIGHTS, 16 * words) // labels)
    rows = 1 << (rows.bit_length() - 1)
    return Voters(cues, np.zeros((rows, labels), np.float32), np.ones(rows, np.float32))


def teach(voters: Voters, atoms: Keys, spans: Ints, truth: Ints, rate: float) -> None:
    """Move the weights towards the true label of each (start, end) span, in order."""
    _vote(*voters, atoms, spans, truth, rate, np.empty((1, voters.weights.shape[1]), np.float32))


def vote(voters: Voters, atoms: Keys, spans: Ints) -> Floats:
    """The chance of each label for each (start, end) span of the rows of ``atoms``."""
    chances = np.empty((len(spans), voters.weights.shape[1]), np.float32)
    _vote(*voters, atoms, spans, np.empty(0, np.int32), 0.0, chances)
    return chances
