"""Scripts: the steps that turn a lemma into a form, one symbol at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.sounds import VOWEL, Sounds, sound_at
from lepage.compiled import inline, lean
from lepage.metric.symbols import Packed, Symbols
from lepage.morphology.inflection.letters import SOUNDS, Ints, mix, span

# Any other step is the code point of a symbol to add. One more KEEP ends every script.
KEEP, DROP = -1, -2

# A lone consonant is worth cutting a change in two, as in a Semitic root. A lone vowel is not.
CONSONANT_KEPT, VOWEL_KEPT, CHANGE = 4, 2, 3
_NEVER = -(1 << 20)


class Scripts(NamedTuple):
    """`patterns` has a hash of each script that ignores the length of what is kept."""

    steps: Packed
    patterns: Ints


@inline
def _gain(lemma: Symbols, i: int, sounds: Sounds) -> int:
    return VOWEL_KEPT if sound_at(sounds, lemma, i) == VOWEL else CONSONANT_KEPT


@inline
def _fill(lemma: Symbols, form: Symbols, sounds: Sounds, best: NDArray[np.int32]) -> None:
    """`best[i, j, inside]` is the most that a script from `lemma[i:]` to `form[j:]` gains.

    Each kept symbol gains, and each change costs, unless the script is `inside` it already.
    """
    for i in range(len(lemma), -1, -1):
        gain = _gain(lemma, i, sounds)
        for j in range(len(form), -1, -1):
            kept = changed = _NEVER
            if i < len(lemma):
                changed = best[i + 1, j, 1]
                if j < len(form) and lemma[i] == form[j]:
                    kept = best[i + 1, j + 1, 0] + gain
            elif j == len(form):
                kept = 0
            if j < len(form):
                changed = max(changed, best[i, j + 1, 1])
            best[i, j, 0] = max(kept, changed - CHANGE)
            best[i, j, 1] = max(kept, changed)


@lean
def _align(
    lemmas: Packed,
    owners: Ints,
    forms: Packed,
    sounds: Sounds,
    best: NDArray[np.int32],
    out: Scripts,
) -> None:
    """Follow the best script, keeping as early as it allows and dropping before it adds."""
    end = out.steps.starts[0] = 0
    for n in range(len(owners)):
        lemma, form = lemmas.symbols[span(lemmas, owners[n])], forms.symbols[span(forms, n)]
        _fill(lemma, form, sounds, best)
        i = j = inside = pattern = 0
        while i < len(lemma) or j < len(form):
            here = best[i, j, inside]
            same = i < len(lemma) and j < len(form) and lemma[i] == form[j]
            if same and best[i + 1, j + 1, 0] + _gain(lemma, i, sounds) == here:
                step = KEEP
                pattern = mix(pattern, 0) if inside or i == 0 else pattern
            elif i < len(lemma) and best[i + 1, j, 1] == here + CHANGE * (1 - inside):
                step, pattern = DROP, mix(pattern, -lemma[i])
            else:
                step, pattern = form[j], mix(pattern, form[j])
            i, j, inside = i + (step < 0), j + (step != DROP), int(step != KEEP)
            out.steps.symbols[end] = step
            end += 1
        out.steps.symbols[end] = KEEP
        end += 1
        out.steps.starts[n + 1], out.patterns[n] = end, pattern


def align(lemmas: Packed, owners: Ints, forms: Packed) -> Scripts:
    """The script from lemma `owners[n]` to form n, for each n."""
    lengths, form_lengths = np.diff(lemmas.starts)[owners], np.diff(forms.starts)
    best = np.empty((lengths.max(initial=0) + 1, form_lengths.max(initial=0) + 1, 2), np.int32)
    steps = np.empty(lengths.sum() + form_lengths.sum() + len(owners), np.int32)
    starts, patterns = np.empty(len(owners) + 1, np.int64), np.empty(len(owners), np.int64)
    _align(lemmas, owners, forms, SOUNDS, best, Scripts(Packed(steps, starts), patterns))
    return Scripts(Packed(steps[: starts[-1]], starts), patterns)
