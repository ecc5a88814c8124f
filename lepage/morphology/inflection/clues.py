"""What speaks for and against each proposed form, as numbers that mean the same in any language."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lepage.morphology.inflection import habits
from lepage.morphology.inflection.grams import Grams, Spelling
from lepage.morphology.inflection.letters import Floats, Ints, Words
from lepage.morphology.inflection.pool import Pool, Route
from lepage.morphology.inflection.rivals import highest, log_shares
from lepage.morphology.inflection.scripts import DROP, KEEP
from lepage.morphology.inflection.table import Table

Clues = Iterator[tuple[str, Floats]]


class Norms:
    """What the forms in the given rows of a table are like."""

    def __init__(self, table: Table, rows: Ints) -> None:
        forms, tags = table.terms[rows], table.tag_of[rows]
        self.spelling = Spelling(Grams.of(np.append(forms, table.distinct_lemmas(rows))))
        self.tag_trigrams = np.sort(Grams.of(forms).trigrams(tags))
        self.patterns = np.sort(table.scripts.patterns[rows])
        self.variety = len(set(self.patterns.tolist())) / len(rows)
        steps, starts = table.scripts.steps
        self.prefixing = float(np.mean(steps[starts[rows]] != KEEP))
        # Each feature adds some symbols and words to the lemma: a ridge regression, tag by tag.
        growth = _sizes(forms) - _sizes(table.lemmas_of(rows))
        features = _with_constant(table.tags.matrix)
        totals = np.column_stack([np.bincount(tags, column, len(features)) for column in growth.T])
        products = features.T * np.bincount(tags, minlength=len(features)) @ features
        self.growth = np.linalg.solve(products + np.eye(len(products)) / 2, features.T @ totals)
        self.spread = (growth - (features @ self.growth)[tags]).std(0) + np.array([0.3, 0.1])


def _sizes(words: Words) -> Floats:
    """Each word's symbols and spaces."""
    listed = words.tolist()
    return np.array([[*map(len, listed)], [word.count(" ") for word in listed]], np.float64).T


def _with_constant(matrix: NDArray[np.float32]) -> Floats:
    return np.column_stack((matrix, np.ones(len(matrix))))


def _among(keys: Ints, sorted_keys: Ints) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.append(sorted_keys, -1)[sorted_keys.searchsorted(keys)] == keys
    return found


def _damped(logs: Floats) -> Floats:
    return -np.log1p(-np.minimum(logs, 0))


def _votes(pool: Pool) -> Clues:
    count = len(pool.forms)
    for batch, forms in zip(pool.analogies, pool.results, strict=True):
        if batch.route != Route.GUESS:
            name, loudest = batch.route.name.lower(), np.zeros((batch.votes.shape[1], count))
            yield f"{name} analogies", np.sqrt(np.bincount(forms, minlength=count))
            for view, votes in enumerate(batch.votes.T):
                yield f"{name} votes {view}", np.sqrt(np.bincount(forms, votes, count))
                if view in (0, 5):
                    np.maximum.at(loudest[view], forms, votes)
                    yield f"{name} loudest {view}", np.sqrt(loudest[view])


def _fits(pool: Pool) -> Clues:
    fits, owners = pool.fits.T, pool.owners
    for name, fit in {
        "stem": fits[habits.STEM],
        "affix": fits[habits.AFFIX],
        "steps": fits[habits.STEM] + fits[habits.AFFIX],
        "features present": fits[habits.PRESENT],
        "features absent": fits[habits.ABSENT],
        "rough score": pool.rough_scores(),
    }.items():
        yield f"{name} fit", _damped(fit)
        yield f"{name} share", _damped(log_shares(fit, owners))
        yield f"{name} best", _damped(highest(fit, owners))
    yield "worst feature", _damped(fits[habits.WORST_FEATURE])
    yield "worst step", _damped(np.minimum.reduceat(pool.step_fits, pool.scripts.starts[:-1]))


def _spelling(table: Table, norms: Norms, pool: Pool) -> Clues:
    """Of the runs of symbols that the lemma lacks: how likely, and whether they are attested."""
    lemmas, _, _, tags, own = pool.questions
    grams, owners = Grams.of(pool.forms), pool.owners
    keys, fits = grams.trigrams(owners), norms.spelling.fits(grams)
    new = ~_among(keys, np.sort(Grams.of(lemmas).trigrams(np.arange(len(lemmas)))))
    yield "new runs", np.sqrt(grams.total(new))
    yield "spelling fit", _damped(grams.total(fits * new))
    yield "spelling mean", grams.total(fits * new) / (grams.total(new) + 1)
    yield "spelling worst", np.minimum.reduceat(fits * new, grams.starts)
    yield "spelling share", _damped(log_shares(grams.total(fits), owners))
    for k in (1, 2):
        yield (
            f"unseen runs of {k + 1}",
            np.sqrt(grams.total(norms.spelling.is_new(grams.runs[k]) & new)),
        )
    holders, ranks = np.nonzero(own >= 0)
    in_own = _among(keys, np.sort(Grams.of(table.terms[own[holders, ranks]]).trigrams(holders)))
    in_tag = _among(grams.trigrams(tags.numbers[owners]), norms.tag_trigrams)
    for name, found in (("own forms", in_own), ("tag", in_tag), ("either", in_own | in_tag)):
        shown, missing = grams.total(new & found), grams.total(new & ~found)
        yield f"runs in {name}", np.sqrt(highest(shown, owners) - shown)
        yield f"runs not in {name}", np.sqrt(missing)


def _changes(norms: Norms, pool: Pool) -> Clues:
    (steps, starts), questions = pool.scripts, pool.questions
    changing, starts = steps != KEEP, starts[:-1]
    changes = np.add.reduceat(1.0 * (changing & ~np.append(False, changing[:-1])), starts)
    yield "changes", np.sqrt(changes)
    yield "no change", 1.0 * (changes == 0)
    yield "front changes", 1.0 * changing[starts]
    yield "dropped", np.sqrt(np.add.reduceat(1.0 * (steps == DROP), starts))
    yield "added", np.sqrt(np.add.reduceat(1.0 * (steps >= 0), starts))
    known = norms.patterns
    yield (
        "pattern rows",
        np.log1p(known.searchsorted(pool.patterns, "right") - known.searchsorted(pool.patterns)),
    )
    expected = _sizes(questions.lemmas) + _with_constant(questions.tags.matrix) @ norms.growth
    symbols, spaces = np.arcsinh((_sizes(pool.forms) - expected[pool.owners]) / norms.spread).T
    yield "too long", symbols
    yield "wrong length", abs(symbols)
    yield "wrong word count", abs(spaces)


def _situation(table: Table, norms: Norms, pool: Pool) -> Clues:
    """The same for all rivals. These tell which of the other clues to trust."""
    _, packed, lemmas, (numbers, matrix, likeness), own = pool.questions
    count, nearest = len(lemmas), table.tag_of[np.maximum(own[:, 0], 0)]
    for name, values in {
        "rows": np.full(count, np.log(min(table.size, 10_000))),
        "variety": np.full(count, norms.variety),
        "prefixing": np.full(count, norms.prefixing),
        "tag rows": np.log1p(np.minimum(table.tag_sizes[numbers], 2000) * (numbers >= 0)),
        "tag seen": numbers >= 0,
        "new feature": matrix[:, -1],
        "nearest tag": np.where(likeness < 1, likeness, 0).max(1),
        "own forms": np.log1p((own >= 0).sum(1)),
        "nearest own form": likeness[np.arange(count), nearest] * (own[:, 0] >= 0),
        "lemma length": np.log1p(np.diff(packed.starts)),
    }.items():
        yield name, values[pool.owners].astype(np.float64)


def clues_of(table: Table, norms: Norms, pool: Pool) -> dict[str, Floats]:
    """A value of each clue for each form of the pool."""
    return dict(
        (
            *_votes(pool),
            *_fits(pool),
            *_spelling(table, norms, pool),
            *_changes(norms, pool),
            *_situation(table, norms, pool),
        )
    )
