"""What a lexicon answers, and how a pool's analogies become its explanations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lepage.metric.distances import distance
from lepage.morphology.inflection.letters import Ints
from lepage.morphology.inflection.particles import written_form, written_lemma
from lepage.morphology.inflection.pool import ASKED, UNTAGGED, Pool
from lepage.morphology.inflection.table import Table

LEMMA = "lemma"


@dataclass(frozen=True, repr=False)
class Precedent:
    """A solved analogy, `a : b :: c : d`.

    `tags` has each term's tag, "lemma" for a lemma, or None for a step on the way. `route` says why
    it was solved. `premises` are the analogies that gave those terms which the lexicon lacks.
    """

    a: str
    b: str
    c: str
    d: str
    tags: tuple[str | None, ...]
    route: str
    premises: tuple["Precedent", ...] = ()

    def __repr__(self) -> str:
        return f"{self.a} : {self.b} :: {self.c} : {self.d}"


@dataclass(frozen=True)
class Inflection:
    """A form of a lemma, the chance that it is right, and its weightiest analogies.

    A form that the lexicon lists is `attested`. It has a confidence of 1 and needs no analogy.
    """

    lemma: str
    form: str
    tag: str
    confidence: float
    analogies: tuple[Precedent, ...] = field(default=(), repr=False)
    attested: bool = field(default=False, repr=False)


class Miss(NamedTuple):
    lemma: str
    tag: str
    expected: tuple[str, ...]
    answer: str


@dataclass(frozen=True)
class InflectionScore:
    """First answers against a gold file. Rows of one lemma and tag are variants of one cell.

    `distance` is the mean edit distance to the nearest variant. `attested` counts the cells that
    the lexicon lists, and `new_tags` those whose tag it lacks.
    """

    cells: int
    accuracy: float
    distance: float
    attested: int
    new_tags: int
    misses: tuple[Miss, ...] = field(repr=False)

    @classmethod
    def of(
        cls, answers: Sequence[Inflection], variants: Sequence[Sequence[str]], new_tags: int
    ) -> "InflectionScore":
        misses = tuple(
            Miss(answer.lemma, answer.tag, tuple(forms), answer.form)
            for answer, forms in zip(answers, variants, strict=True)
            if answer.form not in forms
        )
        edits = sum(
            min(distance(miss.answer, form, metric="levenshtein") for form in miss.expected)
            for miss in misses
        )
        cells, attested = len(answers), sum(answer.attested for answer in answers)
        return cls(cells, 1 - len(misses) / cells, edits / cells, attested, new_tags, misses)


def _precedent(table: Table, pool: Pool, number: int, asked: str) -> Precedent:
    """Analogy `number` of a pool, with all that it rests on."""
    batch = next(batch for batch in reversed(pool.analogies) if batch.first <= number)
    row, special = number - batch.first, {ASKED: asked, UNTAGGED: None, table.lemma_tag: LEMMA}
    a, b, c, d = (
        written_lemma(term) if tag == table.lemma_tag else written_form(term)
        for term, tag in zip(batch.terms[row], batch.tags[row], strict=True)
    )
    tags = (
        special[tag] if tag in special else table.tags.names[tag]
        for tag in batch.tags[row].tolist()
    )
    premises = (earlier for earlier in dict.fromkeys(batch.premises[row].tolist()) if earlier >= 0)
    return Precedent(
        a,
        b,
        c,
        d,
        tuple(tags),
        batch.route.name.lower().replace("_", " "),
        tuple(_precedent(table, pool, earlier, asked) for earlier in premises),
    )


def precedents(table: Table, pool: Pool, numbers: Ints, asked: str) -> tuple[Precedent, ...]:
    """For a row of `Pool.strongest`."""
    return tuple(_precedent(table, pool, number, asked) for number in numbers[numbers >= 0])
