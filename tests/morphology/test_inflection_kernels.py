"""Inflection's fast paths against their references."""

import naive_inflection as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lepage.compiled import kernel
from lepage.metric.symbols import nfc
from lepage.morphology.inflection import splices
from lepage.morphology.inflection.contexts import STEP_CONTEXTS, step_contexts
from lepage.morphology.inflection.grams import Grams, Spelling
from lepage.morphology.inflection.habits import Habits
from lepage.morphology.inflection.letters import SOUNDS, as_words, loosen, mix, pack
from lepage.morphology.inflection.models import OVERALL, choose_models
from lepage.morphology.inflection.rivals import best_of_each
from lepage.morphology.inflection.scripts import align
from lepage.morphology.inflection.table import Table
from lepage.morphology.inflection.tags import TagSet

words = st.text("aebt ", min_size=1, max_size=7)
tags = st.sampled_from(["N;SG", "N;PL", "N;DU"])
tables = st.lists(
    st.tuples(words, words, tags), min_size=1, max_size=25, unique_by=lambda row: row[::2]
)


def listed(packed):
    return [part.tolist() for part in np.split(packed.symbols, packed.starts[1:-1])]


def scripts_for(lemma, forms):
    owners = np.zeros(len(forms), np.int64)
    return align(pack(as_words([lemma])), owners, pack(as_words(forms))), owners


@given(st.text(st.sampled_from("aäáṏǘệ가닭\u0301\u0323\u0308"), max_size=6))
def test_loose_marks_compose_again(word):
    assert nfc(loosen(word)) == nfc(word)


@given(words, st.lists(words, min_size=1, max_size=4))
def test_a_script_writes_its_form_and_gains_the_most(lemma, forms):
    scripts, _ = scripts_for(lemma, forms)
    found = [naive.run_script(lemma, script) for script in listed(scripts.steps)]
    assert found == [(form, naive.best_gain(lemma, form)) for form in forms]


def test_a_pattern_ignores_the_stem():
    rows = [("sagen", "gesagt"), ("lachen", "gelacht"), ("sagen", "sagt"), ("sagen", "tsag")]
    patterns = [scripts_for(lemma, [form])[0].patterns[0] for lemma, form in rows]
    assert patterns[0] == patterns[1]
    assert len(set(patterns)) == 3


@given(tables, st.lists(words, min_size=1, max_size=3), st.data())
def test_models_speak_for_their_patterns(rows, asked, data):
    table = Table(*zip(*rows, strict=True))
    source, target = data.draw(st.permutations(range(table.lemma_tag + 1)))[:2]
    patterns, cells = table.cells.patterns, range(len(table.terms))
    pairs = [
        (table.terms[x], (patterns[x], patterns[y]))
        for x in cells
        for y in cells
        if table.lemma_of[x] == table.lemma_of[y]
        and (table.tag_of[x], table.tag_of[y]) == (source, target)
    ]
    models = choose_models(table.cells, as_words(asked), source, target, len(rows))
    for job, word in enumerate(asked):
        found = {
            (patterns[models.firsts[k]], patterns[models.seconds[k]]): models.shares[k, OVERALL]
            for k in np.flatnonzero(models.jobs == job)
        }
        assert found == pytest.approx(naive.pattern_votes(pairs, word))


feature_sets = st.frozensets(st.sampled_from("ABCD"), min_size=1)


@given(st.lists(feature_sets, min_size=1, unique=True), feature_sets)
def test_tag_analogies(sets, fourth):
    known, every = TagSet([";".join(features) for features in sets]), np.arange(len(sets))[None]
    firsts = known.first_terms(every, every, known.ask([";".join(fourth)]).matrix)[0]
    for (k, j), first in np.ndenumerate(firsts):
        assert [sets[first]] * int(first >= 0) == naive.first_tags(sets, sets[j], sets[k], fourth)


@given(words, st.lists(words, min_size=1, max_size=splices.HALVES, unique=True), st.randoms())
def test_splices_are_real_and_hold_the_best(lemma, forms, chance):
    (scripts, _), owners = scripts_for(lemma, forms)
    steps = listed(scripts)
    # A step's fit depends on the steps before it alone, as the network's does.
    drawn = {}
    fits = [
        [
            drawn.setdefault(tuple(script[: s + 1]), -chance.randint(0, 9))
            for s in range(len(script))
        ]
        for script in steps
    ]
    expected = naive.splice_fits(lemma, steps, fits)
    found = splices.best_splices(owners, scripts, np.concatenate(fits).astype(float)).tolist()
    for x, y, cut, front, back in found:
        assert forms[x][:front] + forms[y][back:] == expected[x, y, cut][0]
    if len(forms) == 2:
        best = max((expected[x, y, cut][1] for x, y, cut, _, _ in found), default=None)
        assert best == max((fit for _, fit in expected.values()), default=None)


@kernel
def input_rows(lemma, script, known, features, sounds, contexts, out):
    step_contexts(lemma, script, known, sounds, contexts)
    for k in range(len(features)):
        out[k] = mix(features[k], STEP_CONTEXTS)


@settings(max_examples=20)
@given(tables, words, words)
def test_the_network_is_a_softmax_over_summed_rows(rows, lemma, form):
    table = Table(*zip(*rows, strict=True))
    habits, questions = Habits(table, np.arange(table.size)), table.ask(["t" + lemma * 8], ["N;SG"])
    (scripts, _), owners = scripts_for(questions.lemmas[0], [form + "a", form])
    weights, script, features = (
        habits._weights,
        scripts.symbols[scripts.starts[1] :],
        questions.tags.features().symbols,
    )
    contexts, marks = np.empty((len(script), STEP_CONTEXTS), np.int64), features.astype(np.int64)
    input_rows(questions.packed.symbols, script, script[:0], features, SOUNDS, contexts, marks)
    lanes = [weights.lanes[step] if step >= 0 else -1 - step for step in script]
    size = len(weights.inputs)
    expected = [
        naive.step_fit(weights, row % size, marks % size, lane)
        for row, lane in zip(contexts, lanes, strict=True)
    ]
    assert habits.judge(questions, scripts, owners)[0][-len(script) :] == pytest.approx(
        expected, abs=0.01
    )


@given(st.lists(words, min_size=1, max_size=6), words)
def test_spelling_is_a_smoothed_count(known, word):
    grams = Grams.of(as_words(["b", word]))
    found = grams.total(Spelling(Grams.of(as_words(known))).fits(grams))[1]
    assert found == pytest.approx(naive.spelling_fit(known, word), rel=1e-4)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3))), st.integers(0, 4))
def test_the_best_of_each_owner(items, top):
    owners, scores = np.array(items, np.int64).reshape(-1, 2).T
    for owner, best in enumerate(best_of_each(owners, scores, 3, top).tolist()):
        own = sorted(np.flatnonzero(owners == owner), key=lambda place: -scores[place])
        assert best == (own + [-1] * top)[:top]
