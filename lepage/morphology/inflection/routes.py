"""The analogies that are worth solving for a lemma and a tag."""

from itertools import permutations

import numpy as np

from lepage.morphology.inflection import splices
from lepage.morphology.inflection.habits import Habits
from lepage.morphology.inflection.letters import Floats, Ints, Words, as_words
from lepage.morphology.inflection.models import choose_models
from lepage.morphology.inflection.pool import ASKED, UNTAGGED, Pool, Route
from lepage.morphology.inflection.rivals import best_of_each
from lepage.morphology.inflection.table import Questions, Table

# A tag with this many rows needs no help from other tags.
_PLENTY = 30
_NEAR_TAGS, _THIRD_TAGS, _TAG_ANALOGIES = 64, 24, 24
_LEADERS = 5
# Ranks of the forms x, y and z that are blended as x : y :: z : ?. One of y and z is in the lead.
_BLENDS = np.array(
    [ranks for ranks in permutations(range(_LEADERS), 3) if ranks[1] < min(ranks[2], 2)]
)


# The tags of a model's two terms, and of the word that follows it.
_Tags = tuple[Ints | int, Ints, Ints | int]


def propose(table: Table, habits: Habits, questions: Questions) -> Pool:
    """Follow the lexicon's pairs, then combine the best forms that those gave."""
    pool = Pool(questions, habits)
    numbers, likeness = questions.tags.numbers, questions.tags.likeness
    others = np.where(np.arange(len(table.tags)) == numbers[:, None], -1, likeness)
    near = np.argsort(-others, 1, kind="stable")[:, :_NEAR_TAGS]
    near[np.take_along_axis(others, near, 1) < 0] = -1
    sizes = np.where(numbers < 0, 0, table.tag_sizes[numbers])
    _from_the_lemma(pool, table, near, sizes)
    _from_known_forms(pool, table)
    _through_tags(pool, table, near, np.flatnonzero(sizes < _PLENTY))
    _inflect_first_words(pool, table)
    for combine in (_splice, _blend):
        pool.settle()
        combine(pool, table)
    pool.settle()
    return pool


def _from_lemma(table: Table, tags: Ints) -> _Tags:
    return table.lemma_tag, tags, table.lemma_tag


def _follow(
    pool: Pool,
    table: Table,
    route: Route,
    owners: Ints,
    words: Words,
    tags: _Tags,
    *,
    models: int,
    weights: Floats | None = None,
    premises: Ints | None = None,
    top: int = 1,
) -> tuple[Ints, Words, Floats, Ints]:
    """Solve `A : B :: word : x` for models A and B with the first two tags; the word has the third.

    Returns for each answer the place of its word, itself, its weight and its analogy's number.
    """
    chosen = choose_models(table.cells, words, tags[0], tags[1], models)
    jobs = chosen.jobs
    equations = np.column_stack(
        (table.terms[chosen.firsts], table.terms[chosen.seconds], words[jobs])
    )
    # A lone pair has the whole vote, but is less to go by than many.
    shares = chosen.shares * (chosen.pairs / (chosen.pairs + 0.5))[:, None]
    votes = np.column_stack((shares, (chosen.endings + 1) / 9))
    votes *= 1 if weights is None else weights[jobs, None]
    labels = np.column_stack(np.broadcast_arrays(*tags, tags[1] if route == Route.GUESS else ASKED))
    earlier = None if premises is None else premises[jobs, None]
    solved, numbers = pool.add(route, owners[jobs], equations, votes, labels[jobs], earlier, top)
    sureness = solved.trust * (0.4 + 0.05 * np.minimum(chosen.endings[solved.places], 4))
    return jobs[solved.places], solved.answers, sureness, numbers


def _from_the_lemma(pool: Pool, table: Table, near: Ints, sizes: Ints) -> None:
    """machen : machte :: lachen : x, with the tag itself and, if that is rare, with near ones."""
    lemmas = pool.questions.lemmas
    numbers, _, likeness = pool.questions.tags
    owners = np.flatnonzero(numbers >= 0)
    tags = _from_lemma(table, numbers[owners])
    _follow(pool, table, Route.SAME_TAG, owners, lemmas[owners], tags, models=12, top=3)
    wanted = np.select([sizes == 0, sizes < 4, sizes < _PLENTY], [24, 16, 6], 0)
    owners, ranks = np.nonzero((np.arange(near.shape[1]) < wanted[:, None]) & (near >= 0))
    tags = _from_lemma(table, near[owners, ranks])
    weights = likeness[owners, tags[1]].astype(np.float64) ** 3
    _follow(pool, table, Route.NEAR_TAG, owners, lemmas[owners], tags, models=3, weights=weights)


def _from_known_forms(pool: Pool, table: Table) -> None:
    """sang : sangen :: trank : x. The lemma and its known forms may also stand as they are."""
    lemmas, _, _, (numbers, _, likeness), own = pool.questions
    owners, ranks = np.nonzero(own >= 0)
    rows = own[owners, ranks]
    words, sources = table.terms[rows], table.tag_of[rows]
    weights, seen = likeness[owners, sources].astype(np.float64), numbers[owners] >= 0
    tags = sources[seen], numbers[owners[seen]], sources[seen]
    route, nearness = Route.KNOWN_FORM, 0.2 + weights[seen]
    _follow(pool, table, route, owners[seen], words[seen], tags, models=3, weights=nearness)
    owners = np.append(owners, np.arange(len(lemmas)))
    equations = np.column_stack((lemmas[owners], np.append(words, lemmas), lemmas[owners]))
    labels = np.tile([table.lemma_tag, table.lemma_tag, table.lemma_tag, ASKED], (len(owners), 1))
    labels[: len(rows), 1] = sources
    pool.add(
        Route.UNCHANGED, owners, equations, np.append(weights**2, np.zeros(len(lemmas))), labels
    )


def _guess(pool: Pool, table: Table, owners: Ints, tags: Ints) -> tuple[Words, Floats, Ints]:
    """Each lemma's form for a tag, known or after the nearest model; how sure; and by what."""
    cells, back = np.unique(owners * len(table.tags) + tags, return_inverse=True)
    back = back.reshape(tags.shape)
    owners, tags = np.divmod(cells, len(table.tags))
    rows = table.row_at(pool.questions.numbers[owners], tags)
    forms, sureness = table.terms[rows], (rows >= 0).astype(np.float64)
    premises, new = np.full(len(rows), -1), np.flatnonzero(rows < 0)
    lemmas, wanted = pool.questions.lemmas[owners[new]], _from_lemma(table, tags[new])
    places, *found = _follow(pool, table, Route.GUESS, owners[new], lemmas, wanted, models=1)
    forms[new[places]], sureness[new[places]], premises[new[places]] = found
    return forms[back], sureness[back], premises[back]


def _tag_analogies(table: Table, questions: Questions, near: Ints, rare: Ints) -> tuple[Ints, Ints]:
    """Questions, each with three tags that its own completes to an analogy; the closest few."""
    own, asked = questions.own[rare], questions.tags.numbers[rare, None]
    known = np.where(own >= 0, table.tag_of[own], -1)
    seconds, thirds = near[rare], np.column_stack((known, near[rare, :_THIRD_TAGS]))
    thirds[np.tril(thirds[:, :, None] == thirds[:, None, :], -1).any(2) | (thirds == asked)] = -1
    firsts = table.tags.first_terms(seconds, thirds, questions.tags.matrix[rare])
    i, k, j = np.nonzero((firsts >= 0) & (thirds >= 0)[:, :, None] & (seconds >= 0)[:, None, :])
    owners, tags = rare[i], np.column_stack((firsts[i, k, j], seconds[i, j], thirds[i, k]))
    attested = table.filled(questions.numbers)[owners[:, None], tags].sum(1)
    closeness = questions.tags.likeness[owners[:, None], tags[:, 1:]].prod(1) * 1.5**attested
    best = best_of_each(owners, closeness, len(questions.lemmas), _TAG_ANALOGIES)
    return owners[best[best >= 0]], tags[best[best >= 0]]


def _through_tags(pool: Pool, table: Table, near: Ints, rare: Ints) -> None:
    """LOC;SG : LOC;PL :: ABL;SG : ABL;PL, and so of the forms: evde : evlerde :: evden : x.

    The first two forms are the lemma's own, or those of another lemma that has both.
    """
    owners, tags = _tag_analogies(table, pool.questions, near, rare)
    forms, sureness, premises = _guess(pool, table, owners[:, None], tags)
    closeness = pool.questions.tags.likeness[owners[:, None], tags[:, 1:]].prod(1, np.float64)
    sure = sureness.prod(1)
    votes = np.column_stack((closeness * sure, closeness**2, sure, closeness**3 * sure))
    labels, ok = np.column_stack((tags, np.full(len(tags), ASKED))), sure > 0
    pool.add(Route.TAG_ANALOGY, owners[ok], forms[ok], votes[ok], labels[ok], premises[ok], top=2)
    ok = sureness[:, 2] > 0
    jobs = owners[ok], forms[ok, 2], (tags[ok, 0], tags[ok, 1], tags[ok, 2])
    weights, earlier = (closeness * sureness[:, 2])[ok], premises[ok, 2]
    _follow(pool, table, Route.SAME_CONTRAST, *jobs, models=2, weights=weights, premises=earlier)


def _inflect_first_words(pool: Pool, table: Table) -> None:
    """give : gave :: give up : x, where the models may all be single words."""
    lemmas, numbers = pool.questions.lemmas, pool.questions.tags.numbers
    owners = np.flatnonzero(np.array([" " in lemma for lemma in lemmas]) & (numbers >= 0))
    words = as_words([lemma.partition(" ")[0] for lemma in lemmas[owners]])
    tags = _from_lemma(table, numbers[owners])
    places, forms, sureness, premises = _follow(
        pool, table, Route.GUESS, owners, words, tags, models=3
    )
    owners, words = owners[places], words[places]
    # The space makes the end of the first word a place that the solver can find.
    equations = np.column_stack((words + " ", forms + " ", lemmas[owners]))
    labels = np.tile([UNTAGGED, UNTAGGED, table.lemma_tag, ASKED], (len(owners), 1))
    pool.add(Route.FIRST_WORD, owners, equations, sureness, labels, premises[:, None])


def _splice(pool: Pool, table: Table) -> None:
    """One form's change at the front, and another's at the back: sag : gesag :: sagt : x."""
    cuts = splices.best_splices(pool.owners, pool.scripts, pool.step_fits)
    parents = cuts[:, [splices.FRONT, splices.BACK]]
    owners, lemmas, forms = pool.owners[parents[:, 0]], pool.questions.lemmas, pool.forms
    triples = [
        (lemma, forms[front][:front_cut] + lemma[cut:], lemma[:cut] + forms[back][back_cut:])
        for lemma, (front, back, cut, front_cut, back_cut) in zip(
            lemmas[owners], cuts.tolist(), strict=True
        )
    ]
    _, results, weights = pool.support()
    votes = np.minimum(np.bincount(results, weights, len(forms)), 1)[parents]
    pool.add(
        Route.SPLICE,
        owners,
        np.array(triples, object).reshape(-1, 3),
        np.column_stack((0.01 + votes.prod(1) ** 0.5, votes)),
        np.tile([table.lemma_tag, UNTAGGED, UNTAGGED, ASKED], (len(owners), 1)),
        pool.strongest(1)[parents, 0],
    )


def _blend(pool: Pool, table: Table) -> None:
    """Carry what sets two leading forms apart over to a third: Balge : Bälge :: Balgen : x."""
    count = len(pool.questions.lemmas)
    triples = best_of_each(pool.owners, pool.rough_scores(), count, _LEADERS)[:, _BLENDS]
    owners, blends = np.nonzero((triples >= 0).all(2))
    triples = triples[owners, blends]
    pool.add(
        Route.BLEND,
        owners,
        pool.forms[triples],
        0.7 ** _BLENDS[blends].sum(1),
        np.tile([UNTAGGED, UNTAGGED, UNTAGGED, ASKED], (len(owners), 1)),
        pool.strongest(1)[triples, 0],
    )
