"""Choosing models: the pairs of forms that a word is most likely to follow.

Each pair votes for its pattern, the louder the more its first term is like the word. The pair that
is most alike speaks for its pattern, so the solver sees each pattern once.
"""

from typing import NamedTuple

import numpy as np

from lepage.analogy.sounds import VOWEL, Sounds, sound_at
from lepage.compiled import inline, lean
from lepage.metric.strings import count_bits
from lepage.metric.symbols import Packed
from lepage.morphology.inflection.letters import (
    PARTICLE_END,
    SOUNDS,
    Floats,
    Ints,
    Words,
    mix,
    pack,
    span,
)

# The ways in which words are alike. OVERALL mixes them, and under COUNT all words are equal.
OVERALL, ENDING, BEGINNING, SHAPE, COUNT = range(5)
VIEWS = 5

_PATTERNS = 1024
_SPACE, _PARTICLE_END = ord(" "), ord(PARTICLE_END)
_LOUDNESS = np.exp(0.3 * np.arange(80))


class Cells(NamedTuple):
    """The rows of a table, listed by tag, and by lemma and then tag."""

    lemma_of: Ints
    tag_of: Ints
    by_tag: Ints
    tag_starts: Ints
    by_lemma: Ints
    lemma_starts: Ints
    outlines: Ints
    patterns: Ints


class Models(NamedTuple):
    """For each model: its job, its two rows, and its pattern's share of the vote in each view.

    `endings` counts the last symbols that it shares with the word, and `pairs` the job's voters.
    """

    jobs: Ints
    firsts: Ints
    seconds: Ints
    endings: Ints
    pairs: Ints
    shares: Floats


class _Tally(NamedTuple):
    """A row for each pattern that a job has met. The last row of `votes` has the totals."""

    places: Ints
    keys: Ints
    votes: Floats
    speakers: Ints


@lean
def _outline(words: Packed, sounds: Sounds, out: Ints) -> None:
    for n in range(len(out)):
        word = words.symbols[span(words, n)]
        ending = beginning = vowels = shape = spaces = 0
        for i in range(len(word)):
            sound = sound_at(sounds, word, i)
            ending = ending << 8 | 1 + word[i] % 251
            beginning = beginning << 8 | 1 + word[len(word) - 1 - i] % 251
            vowels = vowels << 8 | 1 + word[i] % 251 if sound == VOWEL else vowels
            shape = shape << 8 | 1 + sound
            spaces += word[i] == _SPACE or word[i] == _PARTICLE_END
        out[n, 0], out[n, 1], out[n, 2], out[n, 3] = ending, beginning, vowels, shape
        out[n, 4] = min(spaces, 2)


def outlines(words: Words) -> Ints:
    """A byte for each of a word's last eight symbols, first eight, last vowels and last classes.

    Then whether it is one word, two or more.
    """
    out = np.empty((len(words), 5), np.int64)
    _outline(pack(words), SOUNDS, out)
    return out


def shared_endings(known: Ints, words: Words) -> Ints:
    """How many last symbols, up to eight, each outline shares with the one word."""
    differing = known[:, 0] ^ outlines(words)[0, 0]
    bits: Ints = np.bitwise_count(((differing & -differing) - 1).view(np.uint64)).astype(np.int64)
    return bits >> 3


@inline
def _shared_bytes(x: int, y: int) -> int:
    differing = x ^ y
    return int(np.int64(count_bits(np.uint64((differing & -differing) - 1)))) >> 3


@inline
def _partner(cells: Cells, row: int, tag: int) -> int:
    """The first row of the same lemma with this tag, or -1."""
    low, high = cells.lemma_starts[cells.lemma_of[row]], cells.lemma_starts[cells.lemma_of[row] + 1]
    # The lemma's own row comes last, with the highest tag of all.
    high -= 1
    while low < high and tag < len(cells.tag_starts) - 2:
        middle = (low + high) // 2
        if cells.tag_of[cells.by_lemma[middle]] < tag:
            low = middle + 1
        else:
            high = middle
    found: int = cells.by_lemma[high]
    return found if cells.tag_of[found] == tag else -1


@inline
def _vote(
    cells: Cells, word: Ints, source: int, target: int, loudness: Floats, tally: _Tally
) -> tuple[int, int]:
    """Let every pair of the two tags vote. Returns the numbers of patterns and of voters."""
    sizes = cells.tag_starts
    forward = sizes[source + 1] - sizes[source] < sizes[target + 1] - sizes[target]
    forward = target == len(sizes) - 2 or (forward and source != len(sizes) - 2)
    walked = source if forward else target
    patterns = voters = 0
    for view in range(VIEWS):
        tally.votes[_PATTERNS, view] = 0
    for row in cells.by_tag[sizes[walked] : sizes[walked + 1]]:
        other = _partner(cells, row, target if forward else source)
        if other < 0:
            continue
        first, second = (row, other) if forward else (other, row)
        key = mix(cells.patterns[first], 1) + cells.patterns[second]
        slot = mix(key, 0) & (len(tally.places) - 1)
        # A slot that an earlier job filled points past the patterns, or to one that is elsewhere.
        while tally.places[slot] < patterns and tally.keys[tally.places[slot], 1] == slot:
            if tally.keys[tally.places[slot], 0] == key:
                break
            slot = (slot + 1) & (len(tally.places) - 1)
        else:
            if patterns == _PATTERNS:
                continue
            tally.places[slot], tally.speakers[patterns, 0] = patterns, -1
            tally.keys[patterns, 0], tally.keys[patterns, 1] = key, slot
            for view in range(VIEWS):
                tally.votes[patterns, view] = 0
            patterns += 1
        place, model = tally.places[slot], cells.outlines[first]
        ending, beginning = _shared_bytes(model[0], word[0]), _shared_bytes(model[1], word[1])
        vowels, shape = min(_shared_bytes(model[2], word[2]), 3), _shared_bytes(model[3], word[3])
        overall = 4 * ending + 2 * vowels + min(beginning, 4) + shape // 2
        likeness = overall, 8 * ending, 6 * beginning + ending, 4 * vowels + 2 * shape + ending, 0
        # In every view, phrases follow phrases and words follow words.
        kin = 12 * (model[4] == word[4])
        for view in range(VIEWS):
            tally.votes[place, view] += loudness[likeness[view] + kin]
            tally.votes[_PATTERNS, view] += loudness[likeness[view] + kin]
        overall += kin
        speaker = tally.speakers[place]
        if overall > speaker[0]:
            speaker[0], speaker[1], speaker[2], speaker[3] = overall, first, second, ending
        voters += 1
    return patterns, voters


@lean
def _choose(
    cells: Cells, words: Ints, tags: Ints, top: int, loudness: Floats, tally: _Tally, out: Models
) -> int:
    """List the speakers of each job's `top` patterns. Returns how many there are."""
    count, votes, speakers = 0, tally.votes, tally.speakers
    for job in range(len(words)):
        patterns, voters = _vote(cells, words[job], tags[job, 0], tags[job, 1], loudness, tally)
        for place in range(patterns):
            for view in range(VIEWS):
                votes[place, view] /= votes[_PATTERNS, view]
        for _ in range(min(top, patterns)):
            best, most = 0, -1.0
            for place in range(patterns):
                vote = votes[place, OVERALL] + 0.3 * (votes[place, BEGINNING] + votes[place, SHAPE])
                if speakers[place, 0] >= 0 and vote > most:
                    best, most = place, vote
            out.jobs[count], out.pairs[count] = job, voters
            _, out.firsts[count], out.seconds[count], out.endings[count] = speakers[best]
            for view in range(VIEWS):
                out.shares[count, view] = votes[best, view]
            speakers[best, 0] = -1
            count += 1
    return count


def choose_models(
    cells: Cells, words: Words, sources: Ints | int, targets: Ints | int, top: int
) -> Models:
    """For each word, up to `top` pairs of one lemma's forms with the source and target tags."""
    tags = np.empty((len(words), 2), np.int64)
    tags[:, 0], tags[:, 1] = sources, targets
    numbers, shares = np.empty((5, top * len(words)), np.int64), np.empty((top * len(words), VIEWS))
    tally = _Tally(
        np.zeros(4 * _PATTERNS, np.int64),
        np.empty((_PATTERNS, 2), np.int64),
        np.empty((_PATTERNS + 1, VIEWS)),
        np.empty((_PATTERNS, 4), np.int64),
    )
    out = Models(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], shares)
    count = _choose(cells, outlines(words), tags, top, _LOUDNESS, tally, out)
    return Models._make(column[:count] for column in out)
