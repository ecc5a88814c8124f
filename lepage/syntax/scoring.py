"""Parses scored against gold trees, as evalb does with Collins's parameters."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError, require_count
from lepage.metric.arrays import ranges, running_total
from lepage.metric.brackets import escape
from lepage.metric.forests import MAX_NODES, Flags, Forest
from lepage.syntax.cleaning import TOP, cleaned
from lepage.syntax.entries import Entries
from lepage.syntax.treebank import read_entries

Counts = NDArray[np.int64]

PUNCTUATION = (",", ":", "``", "''", ".")
SAME_LABELS = {"PRT": "ADVP"}
MAX_RESAMPLES = 100_000
_WAY_OUT = "parse the gold sentences in order, as tokenized there, and write a failure as (())"

COLUMNS = ("length", "parsed", "matched", "gold", "test", "crossing", "words", "tags", "distance")
MEASURES = {
    "recall": "Bracket recall",
    "precision": "Bracket precision",
    "f1": "Bracket F1",
    "exact_match": "Exact match",
    "crossing": "Crossing brackets a sentence",
    "no_crossing": "No crossing",
    "two_or_fewer_crossing": "Two or fewer crossing",
    "tag_accuracy": "Tag accuracy",
    "coverage": "Coverage",
    "node_distance": "Node distance",
}


@dataclass(frozen=True, eq=False)
class Score:
    """`counts` has a row for each sentence and a column for each of `COLUMNS`.

    Each of `MEASURES` is an attribute, in percent except for the two means. A failed parse
    misses all its brackets and tags, and stays out of the measures of crossing and distance.
    """

    counts: Counts

    def __len__(self) -> int:
        return len(self.counts)

    def __getattr__(self, name: str) -> float:
        if name not in MEASURES:
            raise AttributeError(f"a Score has no measure {name!r}")
        return self.measures()[name]

    def __repr__(self) -> str:
        return f"<Score of {len(self):,} sentences: F1 {self.f1:.2f}>"

    def column(self, name: str) -> Counts:
        """One of `COLUMNS` for every sentence."""
        return self.counts[:, COLUMNS.index(name)]

    def up_to(self, length: int) -> Score:
        """The score of the sentences with at most this many words, punctuation included."""
        return Score(self.counts[self.column("length") <= length])

    def measures(self) -> dict[str, float]:
        """Every measure by name. A ratio with nothing to count is 0, as in evalb."""
        return dict(zip(MEASURES, _ratios(self._parts().sum(axis=0)).tolist(), strict=True))

    def intervals(self, resamples: int = 1000, seed: int = 0) -> dict[str, tuple[float, float]]:
        """The 95% percentile bootstrap interval of every measure, resampling sentences."""
        require_count("resamples", resamples)
        require_count("seed", seed, 0)
        if resamples > MAX_RESAMPLES:
            raise LimitError(f"the bootstrap takes at most {MAX_RESAMPLES:,} resamples")
        random, parts, size = np.random.default_rng(seed), self._parts(), len(self)
        draws = (random.integers(size or 1, size=size) for _ in range(resamples))
        values = [_ratios(np.bincount(draw, minlength=size) @ parts) for draw in draws]
        low, high = np.percentile(values, [2.5, 97.5], axis=0).tolist()
        return dict(zip(MEASURES, zip(low, high, strict=True), strict=True))

    def _parts(self) -> NDArray[np.float64]:
        """For each sentence, the numerator and the denominator that it adds to each measure."""
        _, parsed, matched, gold, test, crossing, words, tags, distance = self.counts.T
        one = np.ones(len(self))
        fractions = {
            "recall": (100 * matched, gold),
            "precision": (100 * matched, test),
            "f1": (200 * matched, gold + test),
            "exact_match": (100 * parsed * (matched == gold) * (matched == test), one),
            "crossing": (crossing, parsed),
            "no_crossing": (100 * parsed * (crossing == 0), parsed),
            "two_or_fewer_crossing": (100 * parsed * (crossing <= 2), parsed),
            "tag_accuracy": (100 * tags, words),
            "coverage": (100 * parsed, one),
            "node_distance": (parsed * distance, parsed),
        }
        return np.column_stack([part for name in MEASURES for part in fractions[name]])


def _ratios(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return sums[::2] / np.maximum(sums[1::2], 1)


def score(
    gold: Any,
    parsed: Any,
    *,
    punctuation: Collection[str] = PUNCTUATION,
    same_labels: Mapping[str, str] = SAME_LABELS,
    metric: str = "selkow",
    encoding: str = "utf-8",
) -> Score:
    """Score parses against gold trees. Each side is anything that `Treebank.load` takes.

    A failed parse is `(())` or None. Wrappers, traces and function tags do not count, nor do the
    words whose gold tag is in `punctuation`. `metric` is that of the node distance.

    >>> gold = ["(S (NP (D the) (N cat)) (VP (V naps)))"]
    >>> result = score(gold, ["(S (D the) (VP (N cat) (V naps)))"])
    >>> round(result.recall, 1), result.precision, result.crossing
    (33.3, 50.0, 1.0)
    """
    from lepage.metric.trees import PackedTrees, is_general, pair_distances
    from lepage.metric.weights import UNIT

    if isinstance(punctuation, str):
        punctuation = punctuation.split()
    truth, guess = (_stripped(read_entries(side, encoding=encoding)) for side in (gold, parsed))
    _check_alignment(truth, guess)
    size = len(truth.forest)
    both = Forest.joined([truth.forest, guess.forest])
    length, is_parsed = _lengths(truth.forest), np.diff(guess.forest.starts) > 0

    # Gold words are numbered through the whole file, and a parsed word takes its gold number.
    sentence_of_word = np.repeat(np.arange(size), length)
    gold_numbers = np.arange(len(sentence_of_word))
    test_numbers = np.flatnonzero(is_parsed[sentence_of_word])
    word_nodes = np.flatnonzero(both.is_word)
    gold_nodes, test_nodes = np.split(word_nodes, [len(gold_numbers)])
    _check_words(truth, guess, both, gold_nodes[test_numbers], test_nodes)
    labels = both.labels.copy()
    labels[test_nodes] = labels[gold_nodes[test_numbers]]  # spellings add no node distance

    tags = both.labels_above_words()
    is_scored = ~np.array([name in punctuation for name in both.symbols])[tags[gold_nodes]]
    is_right = is_scored[test_numbers] & (tags[gold_nodes[test_numbers]] == tags[test_nodes])
    sentence_at = sentence_of_word[is_scored]

    merged = both.renamed(lambda label: same_labels.get(label, label))
    is_bracket = ~both.is_word
    if 2 * truth.forest.is_tag().sum() >= len(gold_numbers):  # else the bank has no tags
        is_bracket &= ~both.is_tag()
    roots = both.starts[:-1][np.diff(both.starts) > 0]
    is_bracket[roots] &= ~both.named(TOP.__eq__)[roots]
    gold_brackets, test_brackets = np.split(
        np.flatnonzero(is_bracket), [is_bracket[: both.starts[size]].sum()]
    )
    numbers = np.concatenate([gold_numbers, test_numbers])
    gold_spans = _spans(merged, gold_brackets, numbers, is_scored)
    test_spans = _spans(merged, test_brackets, numbers, is_scored)

    def by_sentence(sentences: Counts) -> Counts:
        return np.bincount(sentences, minlength=size)

    trees, pairs = PackedTrees(labels, both.sizes, both.starts), np.arange(size)
    columns: list[NDArray[Any]] = [
        length,
        is_parsed,
        by_sentence(sentence_at[_shared_starts(gold_spans, test_spans)]),
        by_sentence(sentence_at[gold_spans[0]]),
        by_sentence(sentence_at[test_spans[0]]),
        by_sentence(sentence_at[test_spans[0, _crosses(gold_spans, test_spans, len(sentence_at))]]),
        by_sentence(sentence_at),
        by_sentence(sentence_of_word[test_numbers[is_right]]),
        pair_distances(trees, pairs, pairs + size, UNIT.costs, general=is_general(metric)),
    ]
    return Score(np.column_stack(columns))


def _stripped(entries: Entries) -> Entries:
    return entries if entries.stripped else replace(entries, forest=cleaned(entries.forest)[0])


def _lengths(forest: Forest) -> Counts:
    return np.diff(running_total(forest.is_word)[forest.starts])


def _spans(forest: Forest, nodes: Counts, numbers: Counts, is_scored: Flags) -> Counts:
    """Rows of start, end and label, in scored words, for the nodes that cover some of those."""
    words_before, scored_before = running_total(forest.is_word), running_total(is_scored)
    first, last = words_before[nodes], words_before[nodes + forest.sizes[nodes]] - 1
    nodes, first, last = (array[first <= last] for array in (nodes, first, last))
    starts, ends = scored_before[numbers[first]], scored_before[numbers[last] + 1]
    return np.array([starts, ends, forest.labels[nodes]])[:, starts < ends]


def _shared_starts(gold: Counts, test: Counts) -> Counts:
    """The start of each span that both sides have. A repeated span matches once a repeat."""
    labels = max(gold[2].max(initial=0), test[2].max(initial=0)) + 1
    (gold_keys, gold_counts), (test_keys, test_counts) = (
        np.unique((start * MAX_NODES + end - start) * labels + label, return_counts=True)
        for start, end, label in (gold, test)
    )
    keys, in_gold, in_test = np.intersect1d(gold_keys, test_keys, True, return_indices=True)
    starts: Counts = keys // (labels * MAX_NODES)
    return np.repeat(starts, np.minimum(gold_counts[in_gold], test_counts[in_test]))


def _crosses(gold: Counts, test: Counts, words: int) -> Flags:
    """Which test spans cross a gold span: only the tightest one around either edge can tell."""
    starts, ends, _ = gold
    inner = ends - starts - 1
    gaps = ranges(starts + 1, inner)
    latest_start, earliest_end = np.zeros(words + 1, np.int64), np.full(words + 1, words)
    np.maximum.at(latest_start, gaps, np.repeat(starts, inner))
    np.minimum.at(earliest_end, gaps, np.repeat(ends, inner))
    crosses: Flags = (earliest_end[test[0]] < test[1]) | (latest_start[test[1]] > test[0])
    return crosses


def _check_alignment(truth: Entries, guess: Entries) -> None:
    """Refuse two sides that do not have the same sentences in the same order."""
    wanted, found = _lengths(truth.forest), _lengths(guess.forest)
    if not len(wanted):
        raise InputError("there are no gold trees to score against")
    for number in np.flatnonzero(wanted == 0)[:1]:
        raise InputError(f"{truth.place(number)}: the gold tree has no words")
    shared = min(len(wanted), len(found))
    is_parsed = np.diff(guess.forest.starts)[:shared] > 0
    differing = np.flatnonzero(is_parsed & (wanted[:shared] != found[:shared]))
    problems = [
        f"{guess.place(number)} has {found[number]} words, but its gold tree "
        f"({truth.place(number)}) has {wanted[number]}"
        for number in differing[:1]
    ]
    if len(wanted) != len(found):
        problems.insert(0, f"there are {len(wanted):,} gold trees but {len(found):,} parses")
    if problems:
        raise InputError(f"{'; '.join(problems)}; {_WAY_OUT}")


def _check_words(
    truth: Entries, guess: Entries, both: Forest, gold_nodes: Counts, test_nodes: Counts
) -> None:
    """Refuse a parse of another sentence. Parsers do respell some words, such as quotes."""
    folded = both.renamed(lambda word: escape(word).replace("\\", "").casefold()).labels
    wrong = gold_nodes[folded[gold_nodes] != folded[test_nodes]]
    counts = np.bincount(both.starts.searchsorted(wrong, "right") - 1, minlength=len(truth.forest))
    for number in np.flatnonzero(2 * counts > _lengths(truth.forest))[:1]:
        raise InputError(
            f"{guess.place(number)} has other words than its gold tree "
            f"({truth.place(number)}); {_WAY_OUT}"
        )
