"""From a form back to the lemmas and tags that it may have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lepage.analogy.batch import chunks_of
from lepage.morphology.inflection.answers import Inflection, precedents
from lepage.morphology.inflection.entries import Entry
from lepage.morphology.inflection.grams import Grams, Spelling
from lepage.morphology.inflection.inflector import ANALOGIES, CHUNK, Inflector
from lepage.morphology.inflection.letters import Floats, Ints, Words, as_words
from lepage.morphology.inflection.models import OVERALL, choose_models
from lepage.morphology.inflection.particles import written_lemma
from lepage.morphology.inflection.pool import solve_all
from lepage.morphology.inflection.rivals import best_of_each, log_shares

CONTENDERS = 16
# Exponents, chosen on dev data, of: the models' votes, the lemma's likelihood and the tag's rows.
_POWERS = np.array([0.8, 0.7, 0.4])


class Analyser:
    """Solves `form : lemma :: word : x` after each tag's models, and tries each answer forwards."""

    def __init__(self, inflector: Inflector, entries: Sequence[Entry]) -> None:
        self._inflector, self._table = inflector, (table := inflector.table)
        self._spelling = Spelling(Grams.of(table.distinct_lemmas(inflector.studied)))
        # Good and Turing: the next lemma is new about as often as a row's lemma has no other row.
        self._new_share = (np.sum(table.lemma_sizes == 1) + 1) / (table.size + 2)
        self._listed: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._listed[entry.form].append(entry)

    def _lemma_fits(self, lemmas: Words) -> Floats:
        """The log-likelihood of each lemma, as one of the lexicon's or as a new one."""
        grams, table = Grams.of(lemmas), self._table
        numbers = np.array(
            [table.lemma_numbers.get(written_lemma(lemma), -1) for lemma in lemmas], np.int64
        )
        as_new = np.log(self._new_share) + grams.total(self._spelling.fits(grams))
        as_known = np.log((1 - self._new_share) * table.lemma_sizes[numbers] / table.size)
        fits: Floats = np.logaddexp(as_new, np.where(numbers < 0, -np.inf, as_known))
        return fits

    def _contenders(self, words: Words) -> tuple[Ints, list[str], list[str], Floats]:
        """The likeliest readings of empty cells: each one's word, lemma, tag and log-odds."""
        table, count = self._table, len(self._table.tags)
        tags = np.tile(np.arange(count), len(words))
        models = choose_models(table.cells, np.repeat(words, count), tags, table.lemma_tag, 3)
        terms = table.terms[models.firsts], table.terms[models.seconds], words[models.jobs // count]
        places, lemmas, trust = solve_all(np.column_stack(terms), 2)
        votes = (models.shares[:, OVERALL] + 0.1) * np.exp(np.minimum(models.endings, 4))
        readings: Counter[tuple[int, str]] = Counter()
        for job, lemma, vote in zip(
            models.jobs[places], lemmas, votes[places] * trust, strict=True
        ):
            readings[job, lemma] += vote
        owners, tags = np.divmod(np.array([job for job, _ in readings], np.int64), count)
        lemmas = as_words([lemma for _, lemma in readings])
        logs = np.log([*readings.values()]), self._lemma_fits(lemmas), np.log(table.tag_sizes[tags])
        odds = _POWERS @ np.array(logs)
        best = best_of_each(owners, odds, len(words), CONTENDERS)
        names = table.tags.names
        empty = (
            n
            for n in best[best >= 0]
            if not table.rows_of(written_lemma(lemmas[n]), names[tags[n]])
        )
        best = np.fromiter(empty, np.int64)
        return (
            owners[best],
            [*map(written_lemma, lemmas[best])],
            [names[n] for n in tags[best]],
            odds[best],
        )

    def _guessed(self, forms: list[str], top: int, explain: bool) -> list[list[Inflection]]:
        """Readings that lead back to the form. Confidence is their share, times that chance."""
        words = as_words([*map(self._table.particles.form, forms)])
        owners, lemmas, tags, odds = self._contenders(words)
        answers: list[list[Inflection]] = [[] for _ in forms]
        if not lemmas:
            return answers
        pool, chances = self._inflector.weigh(lemmas, tags)
        hits = np.flatnonzero(pool.written_forms() == as_words(forms)[owners[pool.owners]])
        readings, chances = pool.owners[hits], chances[hits]
        shares = np.exp(log_shares(odds[readings], owners[readings]))
        strongest = pool.strongest(ANALOGIES * explain)
        for k in np.argsort(-shares * chances, kind="stable"):
            n, found = readings[k], answers[owners[readings[k]]]
            if len(found) < top:
                analogies = precedents(self._table, pool, strongest[hits[k]], tags[n])
                confidence = float(shares[k] * chances[k])
                found.append(
                    Inflection(lemmas[n], forms[owners[n]], tags[n], confidence, analogies)
                )
        return answers

    def analyse(self, forms: Iterable[str], top: int, explain: bool) -> Iterator[list[Inflection]]:
        for chunk in chunks_of(forms, CHUNK // CONTENDERS):
            listed = [
                [Inflection(*entry, 1.0, attested=True) for entry in self._listed.get(form, ())]
                for form in chunk
            ]
            new = [form for form, found in zip(chunk, listed, strict=True) if len(found) < top]
            guessed = iter(self._guessed(new, top, explain) if new else ())
            for found in listed:
                yield (found + next(guessed) if len(found) < top else found)[:top]
