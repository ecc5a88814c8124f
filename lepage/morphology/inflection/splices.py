"""Where to cut two forms of one lemma, to join the front of one to the back of the other."""

from typing import NamedTuple

import numpy as np

from lepage.compiled import inline, lean
from lepage.metric.arrays import running_total
from lepage.metric.symbols import Packed
from lepage.morphology.inflection.letters import Floats, Ints, mix, span
from lepage.morphology.inflection.scripts import DROP, KEEP

HALVES, SPLICES = 3, 12
FRONT, BACK, LEMMA_CUT, FRONT_CUT, BACK_CUT = range(5)

# Splices of two forms whose fits differ by less than this are one form, cut at another place.
_SAME_FIT = 0.3


class _Halves(NamedTuple):
    """For form k cut after symbol i of the lemma: the fit and a hash of each side, and the cut.

    The cut is -1 where the form drops that symbol.
    """

    fits: Floats
    hashes: Ints
    cuts: Ints
    best: Ints


@inline
def _halve(scripts: Packed, step_fits: Floats, form: int, k: int, halves: _Halves) -> int:
    """Fill row k of `halves`. Returns the length of the lemma."""
    script, fits = scripts.symbols[span(scripts, form)], step_fits[scripts.starts[form] :]
    i = written = steps = 0
    total = 0.0
    for s in range(len(script)):
        total, steps, written = (
            total + fits[s],
            mix(steps, script[s]),
            written + (script[s] != DROP),
        )
        if script[s] < 0:
            halves.fits[0, k, i], halves.hashes[0, k, i] = total, steps
            halves.cuts[k, i] = written if script[s] == KEEP else -1
            i += 1
    length, total, steps = i - 1, 0.0, 0
    for s in range(len(script) - 1, -1, -1):
        if script[s] < 0:
            i -= 1
            halves.fits[1, k, i], halves.hashes[1, k, i] = total, steps
        total, steps = total + fits[s], mix(steps, script[s])
    return length


@inline
def _best_halves(halves: _Halves, forms: int, i: int) -> None:
    """For each side, the forms with the best distinct halves, then -1."""
    for side in range(2):
        best, fits, hashes = halves.best[side], halves.fits[side], halves.hashes[side]
        for rank in range(HALVES):
            best[rank] = -1
            for k in range(forms):
                new = halves.cuts[k, i] >= 0 and (
                    best[rank] < 0 or fits[k, i] > fits[best[rank], i]
                )
                for earlier in best[: rank if new else 0]:
                    new &= earlier >= 0 and hashes[earlier, i] != hashes[k, i]
                if new:
                    best[rank] = k


@lean
def _splice(
    members: Ints,
    starts: Ints,
    scripts: Packed,
    step_fits: Floats,
    halves: _Halves,
    fits: Floats,
    out: Ints,
) -> int:
    """Keep for each question the splices whose halves fit best together. Returns their number."""
    count = length = 0
    for question in range(len(starts) - 1):
        forms, first = members[starts[question] : starts[question + 1]], count
        for k in range(len(forms)):
            length = _halve(scripts, step_fits, forms[k], k, halves)
        for i in range(length if len(forms) else 0):
            _best_halves(halves, len(forms), i)
            for x in halves.best[0]:
                for y in halves.best[1]:
                    new = x >= 0 and y >= 0
                    for side in range(2):
                        new = new and halves.hashes[side, x, i] != halves.hashes[side, y, i]
                    if not new:
                        continue
                    fit, place = halves.fits[0, x, i] + halves.fits[1, y, i], first
                    for z in range(first, count):
                        same = out[z, FRONT] == forms[x] and out[z, BACK] == forms[y]
                        new &= not (same and abs(fits[z] - fit) < _SAME_FIT)
                        place = z if fits[z] < fits[place] else place
                    if new and count - first < SPLICES:
                        place, count = count, count + 1
                    elif not new or fit <= fits[place]:
                        continue
                    fits[place], row = fit, out[place]
                    row[FRONT], row[BACK], row[LEMMA_CUT] = forms[x], forms[y], i + 1
                    row[FRONT_CUT], row[BACK_CUT] = halves.cuts[x, i], halves.cuts[y, i]
    return count


def best_splices(owners: Ints, scripts: Packed, step_fits: Floats) -> Ints:
    """A row for each splice: its two forms, and where the lemma and each of them is cut."""
    sizes = np.bincount(owners)
    shape = 2, sizes.max(initial=0), np.diff(scripts.starts).max(initial=0)
    halves = _Halves(
        np.empty(shape),
        np.empty(shape, np.int64),
        np.empty(shape[1:], np.int64),
        np.empty((2, HALVES), np.int64),
    )
    out = np.empty((SPLICES * len(sizes), BACK_CUT + 1), np.int64)
    members, starts = np.argsort(owners, kind="stable"), running_total(sizes)
    return out[: _splice(members, starts, scripts, step_fits, halves, np.empty(len(out)), out)]
