"""How reliable a change is in the lexicon, judged in both directions.

Forward, a small network gives each step of a script its likelihood, from the tag's features and the
step's surroundings. Backward, the marks of a form vote on which features it shows. Both are fitted
to the lexicon's own rows. They only judge forms; every form comes from an analogy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.sounds import Sounds
from lepage.compiled import inline, lean
from lepage.metric.arrays import running_total
from lepage.metric.symbols import Packed, Symbols
from lepage.morphology.inflection.contexts import (
    MARKS_A_STEP,
    STEP_CONTEXTS,
    marks_of,
    step_contexts,
)
from lepage.morphology.inflection.letters import SOUNDS, Floats, Ints, as_words, mix, pack, span
from lepage.morphology.inflection.table import Questions, Table
from lepage.morphology.inflection.tags import MAX_TAG_FEATURES, Matrix

# One width for hidden units, steps and features lets every loop over them use vector instructions.
WIDTH = 64
# The log-likelihoods of a form: of its kept and dropped symbols, of its added ones, of its tag's
# features, of the absence of other features, and of the feature that fits worst.
STEM, AFFIX, PRESENT, ABSENT, WORST_FEATURE = range(5)

_RATE, _MARK_RATE = 0.035, 0.4
_MASTERED = -0.002
_ASKED_AT_ONCE, _PATHS = 1024, 1 << 14


class _Cases(NamedTuple):
    """Lemmas, their tags' features, and for each the row of another form of it, or -1."""

    lemmas: Packed
    features: Packed
    others: Ints


class _Weights(NamedTuple):
    """Contexts and marks are hashed to rows of `inputs` and `marks`."""

    inputs: Matrix
    outputs: Matrix
    marks: Matrix
    squares: Matrix
    lanes: NDArray[np.uint8]
    steps: int
    features: int
    share_kept: float


class _Scratch(NamedTuple):
    contexts: Ints
    paths: Ints
    path_fits: Floats
    rows: Ints
    units: NDArray[np.uint8]
    hidden: Matrix
    scores: Matrix
    slopes: Matrix


@inline
def _add(target: Matrix, source: Matrix, factor: float) -> None:
    scale = np.float32(factor)
    for j in range(WIDTH):
        target[j] += scale * source[j]


@inline
def _clear(target: Matrix) -> None:
    for j in range(WIDTH):
        target[j] = 0


@inline
def _gather(
    weights: _Weights,
    contexts: Ints,
    features: Symbols,
    learns: bool,
    chance: int,
    scratch: _Scratch,
) -> int:
    """Sum a step's input rows in `hidden`, and list them. Learning hides some of the contexts."""
    count, mask, rows = 0, len(weights.inputs) - 1, scratch.rows
    for context in contexts:
        chance = chance * 6364136223846793005 + 1442695040888963407
        rows[count] = context & mask
        count += not learns or (chance >> 40) & 1023 < 1024 * weights.share_kept
    _clear(scratch.hidden)
    for row in rows[:count]:
        _add(scratch.hidden, weights.inputs[row], 1.0 if learns else weights.share_kept)
    for feature in features:
        rows[count] = mix(feature, STEP_CONTEXTS) & mask
        _add(scratch.hidden, weights.inputs[rows[count]], 1.0)
        count += 1
    return count


@inline
def _step(weights: _Weights, count: int, lane: int, rate: float, scratch: _Scratch) -> float:
    """The log-likelihood of a step whose inputs are summed in `hidden`; then a gradient step.

    scores = softmax(max(hidden, 0) @ outputs)
    """
    _, _, _, rows, units, hidden, scores, slopes = scratch
    # Listing the active units first spares the later loops a branch that nothing can predict.
    firing = 0
    for j in range(WIDTH):
        units[np.uint64(firing)] = j
        firing += hidden[j] > 0
    active = units[:firing]
    _clear(scores)
    for j in active:
        _add(scores, weights.outputs[j], hidden[j])
    most, total = scores[0], 0.0
    for k in range(weights.steps):
        most = max(most, scores[k])
    own = scores[lane] - most
    for k in range(weights.steps):
        scores[k] = np.exp(scores[k] - most) if scores[k] > most - 9 else 0
        total += scores[k]
    if rate > 0 and scores[lane] < 0.998 * total:
        scores[lane] -= total
        _clear(slopes)
        for k in range(weights.steps):
            if abs(scores[k]) > 0.002 * total:
                error = np.float32(rate * scores[k] / total)
                for j in active:
                    slopes[j] += error * weights.outputs[j, k]
        for j in active:
            _add(weights.outputs[j], scores, -rate * hidden[j] / total)
        for row in rows[:count]:
            _add(weights.inputs[row], slopes, -1.0)
    return float(own - np.log(total))


@inline
def _read_back(
    weights: _Weights, features: Symbols, count: int, learns: bool, scratch: _Scratch, out: Floats
) -> None:
    """Each feature's odds are the exponential of the marks' sum. AdaGrad fits them."""
    rows, scores, shown = scratch.rows, scratch.scores, scratch.slopes
    _clear(scores)
    _clear(shown)
    for k in range(count):
        rows[k] &= len(weights.marks) - 1
        _add(scores, weights.marks[rows[k]], 1.0)
    for feature in features:
        if feature < WIDTH:
            shown[feature] = 1
    squares = 0.0
    for k in range(weights.features):
        scores[k] = 1 / (1 + np.exp(-scores[k])) - shown[k]
        squares += scores[k] * scores[k]
        fit = np.log(1 + 1e-6 - abs(scores[k]))
        out[PRESENT if shown[k] else ABSENT] += fit
        out[WORST_FEATURE] = min(out[WORST_FEATURE], fit)
    for row in rows[: count if learns and squares > 1e-4 else 0]:
        weights.squares[row] += squares
        _add(weights.marks[row], scores, -_MARK_RATE / np.sqrt(weights.squares[row]))


@lean
def _walk(
    weights: _Weights,
    cases: _Cases,
    known: Packed,
    scripts: Packed,
    owners: Ints,
    order: Ints,
    marked_from: int,
    sounds: Sounds,
    scratch: _Scratch,
    step_fits: Floats,
    fits: Floats,
) -> None:
    """Judge each script in `order`; and learn from it, unless `marked_from` is negative.

    Learning slows down to the end, and mostly skips steps that it has mastered. Marks need fewer
    visits, so they join at visit `marked_from`. Judging reuses the steps that scripts begin with.
    """
    learns, chance = marked_from >= 0, 1
    for visit in range(len(order)):
        n = order[visit]
        case, script = owners[n], scripts.symbols[span(scripts, n)]
        lemma, other = cases.lemmas.symbols[span(cases.lemmas, case)], cases.others[case]
        features = cases.features.symbols[span(cases.features, case)]
        alongside = known.symbols[span(known, other)] if other >= 0 else script[:0]
        step_contexts(lemma, script, alongside, sounds, scratch.contexts)
        rate = _RATE * (1.05 - visit / len(order)) * learns
        fitted, path = step_fits[span(scripts, n)], case
        for s in range(len(script)):
            path, chance = mix(path, script[s]), mix(chance, 0)
            slot = path & (len(scratch.paths) - 1)
            if learns and fitted[s] > _MASTERED and chance & 3:
                continue
            if learns or scratch.paths[slot] != path:
                count = _gather(weights, scratch.contexts[s], features, learns, chance, scratch)
                lane = -1 - script[s] if script[s] < 0 else weights.lanes[script[s] & 0xFFFF]
                scratch.paths[slot] = path
                scratch.path_fits[slot] = _step(weights, count, lane, rate, scratch)
            fitted[s] = scratch.path_fits[slot]
            fits[n, STEM if script[s] < 0 else AFFIX] += fitted[s]
        if visit >= marked_from:
            count = marks_of(lemma, script, sounds, scratch.rows)
            _read_back(weights, features, count, learns, scratch, fits[n])


def _lanes(steps: Symbols) -> NDArray[np.uint8]:
    """Lanes 0 and 1 keep and drop, and 2 adds a new symbol. Rare symbols share the last ones."""
    counts = np.bincount(steps[steps >= 0] & 0xFFFF, minlength=0x10000)
    symbols = np.flatnonzero(counts)
    ranks = 3 + np.arange(len(symbols))
    lanes = np.full(len(counts), 2, np.uint8)
    lanes[symbols[np.argsort(-counts[symbols], kind="stable")]] = np.where(
        ranks < WIDTH, ranks, WIDTH - 1 - ranks % 16
    )
    return lanes


class Habits:
    """Fitted to the given rows of a table, with a fixed seed."""

    def __init__(self, table: Table, rows: Ints) -> None:
        self._known = table.scripts.steps
        cases, scripts = _own_cases(table, rows), table.scripts_of(rows)
        random, lanes, small = np.random.default_rng(0), _lanes(scripts.symbols), len(rows) < 300
        height = 1 << 13 if small else 1 << 15
        self._weights = _Weights(
            inputs=(random.random((height, WIDTH), np.float32) - 0.5) / 5,
            outputs=(random.random((WIDTH, WIDTH), np.float32) - 0.5) / 2,
            marks=np.zeros((height, WIDTH), np.float32),
            squares=np.ones(height, np.float32),
            lanes=lanes,
            steps=int(lanes.max()) + 1,
            features=min(len(table.tags.features), WIDTH),
            share_kept=0.6 if small else 0.75,
        )
        self._weights.outputs[:, self._weights.steps :] = 0
        # From 70 rounds of 100 rows to 7 rounds of 10,000.
        rounds = round(700 / len(rows) ** 0.5)
        order = np.concatenate([random.permutation(len(rows)) for _ in range(rounds)])
        marked_from = len(order) - len(rows) * max(2, rounds // 7)
        self._run(cases, scripts, np.arange(len(rows)), order, marked_from)

    def judge(self, questions: Questions, scripts: Packed, owners: Ints) -> tuple[Floats, Floats]:
        """The log-likelihood of each step, and five for each script."""
        others = np.ascontiguousarray(questions.own[:, 0])
        cases = _Cases(questions.packed, questions.tags.features(), others)
        return self._run(cases, scripts, owners, np.arange(len(owners)), -1)

    def _run(
        self, cases: _Cases, scripts: Packed, owners: Ints, order: Ints, marked_from: int
    ) -> tuple[Floats, Floats]:
        longest = int(np.diff(scripts.starts).max(initial=0))
        scratch = _Scratch(
            np.empty((longest, STEP_CONTEXTS), np.int64),
            np.zeros(_PATHS, np.int64),
            np.empty(_PATHS),
            np.empty(MARKS_A_STEP * longest + STEP_CONTEXTS + MAX_TAG_FEATURES, np.int64),
            np.empty(WIDTH, np.uint8),
            *np.empty((3, WIDTH), np.float32),
        )
        out = np.full(len(scripts.symbols), -np.inf), np.zeros((len(owners), WORST_FEATURE + 1))
        _walk(
            self._weights,
            cases,
            self._known,
            scripts,
            owners,
            order,
            marked_from,
            SOUNDS,
            scratch,
            *out,
        )
        return out


def _own_cases(table: Table, rows: Ints) -> _Cases:
    """The rows as questions, so that each sees its lemma's other forms as a question would."""
    lemmas, names = as_words(list(table.lemma_numbers)), as_words(table.tags.names)
    features, sizes, others = [], [], []
    for part in np.array_split(rows, 1 + len(rows) // _ASKED_AT_ONCE):
        asked = table.ask(lemmas[table.lemma_of[part]].tolist(), names[table.tag_of[part]].tolist())
        symbols, starts = asked.tags.features()
        features.append(symbols)
        sizes.append(np.diff(starts))
        others.append(asked.own[:, 0])
    packed = Packed(np.concatenate(features), running_total(np.concatenate(sizes)))
    return _Cases(pack(table.lemmas_of(rows)), packed, np.concatenate(others))
