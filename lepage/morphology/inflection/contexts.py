"""What a script's steps are judged by: hashes of their surroundings."""

from lepage.analogy.sounds import VOWEL, Sounds, sound_at
from lepage.compiled import inline, inner
from lepage.metric.symbols import Symbols
from lepage.morphology.inflection.letters import Ints, mix
from lepage.morphology.inflection.scripts import DROP

STEP_CONTEXTS = 34
MARKS_A_STEP = 10

_FRONT, _MIDDLE, _BACK, _WORD_END = range(4)
_KEPT, _DROPPED, _ADDED = range(3)
_SPACE = ord(" ")


@inline
def _at(word: Symbols, i: int) -> int:
    return word[i] if 0 <= i < len(word) else 0


@inner
def step_contexts(
    lemma: Symbols, script: Symbols, known: Symbols, sounds: Sounds, out: Ints
) -> None:
    """Fill a row of `out` for each step, from the lemma and the steps before it alone.

    `known` is the script of another form of the lemma, or empty. It is followed alongside, so that
    a step can lean on what that form does at the same place.
    """
    vowels = spaces = last_vowel = 0
    for i in range(len(lemma)):
        spaces += lemma[i] == _SPACE
        if sound_at(sounds, lemma, i) == VOWEL:
            vowels, last_vowel = vowels + 1, lemma[i]
    last, before_last = _at(lemma, len(lemma) - 1), _at(lemma, len(lemma) - 2)
    i = kept = vowels_passed = written = written_before = vowel = stem_vowel = 0
    state = added = dropped = run = earlier_change = alongside = 0
    in_step = len(known) > 0
    for s in range(len(script)):
        here, after = _at(lemma, i), _at(lemma, i + 1)
        zone = _WORD_END if here == _SPACE else _MIDDLE
        zone = _BACK if i == len(lemma) else zone if kept else _FRONT
        to_go = 0
        while to_go < 6 and i + to_go < len(lemma) and lemma[i + to_go] != _SPACE:
            to_go += 1
        place, sound = 4 * zone + state, sound_at(sounds, lemma, i)
        added_sound = sound_at(sounds, script, s - 1) if state == _ADDED else -1
        next_two = mix(mix(place, here), after)
        syllable = 4 * min(vowels - vowels_passed, 3) + min(vowels_passed, 2)
        row, far = out[s], _at(lemma, i + 3) if to_go <= 4 else 1
        # Where the step is.
        row[0], row[1], row[2] = place, to_go, mix(zone, spaces > 0)
        row[3], row[4] = mix(place, to_go + 8 * (spaces > 0)), mix(place, min(i, 4))
        row[5] = mix(place, 80 * sound + 16 * sound_at(sounds, lemma, i + 1) + syllable)
        # The lemma around it.
        row[6], row[7], row[8], row[9] = _at(lemma, i - 1), here, after, _at(lemma, i + 2)
        row[10], row[11] = mix(mix(place, here), min(to_go, 3)), next_two
        row[12] = mix(mix(next_two, row[9]), far)
        # The ends of the lemma.
        row[13], row[14], row[15], row[16] = _at(lemma, 0), last, before_last, last_vowel
        row[17] = mix(mix(place, last), before_last)
        # What has been written.
        row[18], row[19], row[20] = written, mix(zone, written), mix(mix(place, written), here)
        row[21] = mix(row[19], written_before)
        row[22] = mix(mix(place, sound), added_sound if run else sound_at(sounds, lemma, i - 1))
        # Vowels, for harmony.
        row[23], row[24], row[25] = vowel, stem_vowel, mix(row[19], vowel)
        row[26] = mix(mix(place, vowel), added_sound)
        # This change so far, and the one before it.
        row[27], row[28] = mix(place, min(run, 6)), mix(mix(place, dropped), min(run, 2))
        row[29] = mix(mix(place, dropped), added)
        row[30], row[31] = earlier_change, mix(place, earlier_change != 0)
        # What the other form does.
        row[32] = mix(place, known[alongside] if in_step else -3 - (len(known) > 0))
        row[33] = min(known[alongside], 0) if in_step else 1
        for k in range(STEP_CONTEXTS):
            row[k] = mix(mix(k, 0), row[k])

        step = script[s]
        if step >= 0:
            state, added, run = _ADDED, mix(added, step), run + 1
            written_before, written = written, step
            vowel = step if sound_at(sounds, script, s) == VOWEL else vowel
            in_step = in_step and known[alongside] == step
            alongside += in_step
            continue
        if step == DROP:
            state, dropped = _DROPPED, mix(dropped, here)
        else:
            earlier_change = earlier_change if state == _KEPT else mix(added, dropped)
            state, added, dropped, run, kept = _KEPT, 0, 0, 0, kept + 1
            written_before, written = written, here
            if sound == VOWEL:
                vowel = stem_vowel = here
        i, spaces = i + 1, spaces - (here == _SPACE)
        vowels_passed += sound == VOWEL
        in_step = len(known) > 0
        while in_step and known[alongside] >= 0:
            alongside += 1
        alongside += in_step


@inner
def marks_of(lemma: Symbols, script: Symbols, sounds: Sounds, out: Ints) -> int:
    """List the bits of a form that could mark a feature: those in and beside a change, and last.

    Returns how many there are.
    """
    count = i = kept = before_that = dropped = consonant = 0
    before, since_change = 1, 2
    for s in range(len(script)):
        step, zone = script[s], _BACK if i == len(lemma) else _MIDDLE if kept else _FRONT
        if step == DROP:
            i, dropped, since_change = i + 1, mix(dropped, lemma[i]), 0
            continue
        adds, ends = step >= 0, s == len(script) - 1
        symbol = step if adds else _at(lemma, i)
        since_change = 0 if adds else since_change + 1
        is_consonant = adds and sound_at(sounds, script, s) != VOWEL
        one = mix(zone, symbol)
        two = mix(one, before)
        three = mix(two, before_that)
        beside = since_change < 2 or ends
        marks = (
            (adds, one),
            (beside, two),
            (beside, three),
            (adds and s > 0 and script[s - 1] >= 0, two),
            (is_consonant, mix(one, consonant)),
            (beside and not adds, mix(dropped, zone)),
            (ends, one),
            (ends, two),
            (ends, three),
            (ends, mix(0, consonant)),
        )
        for k in range(MARKS_A_STEP):
            out[count] = mix(mix(k, 0), marks[k][1])
            count += marks[k][0]
        consonant = symbol if is_consonant else consonant
        if not adds:
            i, kept, dropped, consonant = i + 1, kept + 1, 0, 0
        before_that, before = before, symbol
    return count
