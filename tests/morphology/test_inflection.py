"""`Lexicon`, on small languages made up or written out here."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lepage
from lepage import InputError, Lexicon, LimitError
from lepage.morphology.inflection import inflector, tags


def stems(count, vowels="aou", seed=0):
    chance = random.Random(seed)
    syllables = ["".join(pair) for pair in product("bdgkmprt", vowels)]
    words = ("".join(chance.choices(syllables, k=2)) + chance.choice("bdkmpt") for _ in range(999))
    return list(dict.fromkeys(words))[:count]


def best(rows, lemma, tag):
    return Lexicon(rows).inflect(lemma, tag)[0].form


def every_analogy(precedents):
    for precedent in precedents:
        yield precedent
        yield from every_analogy(precedent.premises)


def turkic(stem, number, case):
    vowel = "e" if "e" in stem or "i" in stem else "a"
    suffixes = {"SG": "", "PL": "lVr", "NOM": "", "LOC": "dV", "ABL": "dVn"}
    return stem + (suffixes[number] + suffixes[case]).replace("V", vowel)


CELLS = list(product(("SG", "PL"), ("NOM", "LOC", "ABL")))
HARMONY = [
    (stem, turkic(stem, *cell), "N;{};{}".format(*cell))
    for n, stem in enumerate(stems(30) + stems(30, "ei"))
    for cell in [CELLS[n % 5]]
]


@pytest.fixture(scope="module")
def harmony():
    return Lexicon(HARMONY)


@pytest.mark.parametrize("stem", ["kurok", "silem", "zanuz", "fevis"])
def test_vowel_harmony_also_in_a_tag_that_no_row_has(harmony, stem):
    assert "N;PL;ABL" not in harmony.tags
    questions = [(stem, "N;{};{}".format(*cell)) for cell in CELLS]
    assert harmony.inflect_many(questions) == [turkic(stem, *cell) for cell in CELLS]


def test_a_new_tag_is_explained_by_an_analogy_between_tags(harmony):
    first = harmony.inflect("kurok", "N;PL;ABL")[0].analogies[0]
    assert first.route == "tag analogy"
    a, b, c, d = (tag.split(";") for tag in first.tags)
    assert sorted(a + d) == sorted(b + c)
    assert {premise.d for premise in first.premises} == {first.a, first.b, first.c}


def test_the_ending_chooses_the_class():
    rows = [(stem + "ar", stem + "aba", "V;PST") for stem in stems(20)]
    rows += [(stem + "er", stem + "ía", "V;PST") for stem in stems(4, seed=1)]
    assert Lexicon(rows).inflect_many([("cantar", "V;PST"), ("comer", "V;PST")]) == [
        "cantaba",
        "comía",
    ]


def test_prefixes_and_a_new_combination_of_them():
    cells = [("ni", "1", "na", "PRS"), ("ni", "1", "li", "PST"), ("u", "2", "na", "PRS")]
    rows = [
        (stem, person + tense + stem, f"V;{p};{t}")
        for n, stem in enumerate(stems(18))
        for person, p, tense, t in [cells[n % 3]]
    ]
    assert Lexicon(rows).inflect_many([("soma", "V;1;PST"), ("soma", "V;2;PST")]) == [
        "nilisoma",
        "ulisoma",
    ]


def test_known_forms_give_the_class_and_the_stem():
    rows = []
    for n, stem in enumerate(stems(30)):
        plural = (
            stem.replace("a", "ä").replace("o", "ö").replace("u", "ü") + "er"
            if n % 2
            else stem + "e"
        )
        rows += [(stem, plural, "N;NOM;PL"), (stem, plural + "n", "N;DAT;PL")]
    lexicon = Lexicon([*rows, ("wald", "wälder", "N;NOM;PL"), ("tag", "tage", "N;NOM;PL")])
    found = lexicon.inflect("wald", "N;DAT;PL")[0]
    assert (found.form, found.analogies[0].route) == ("wäldern", "known form")
    assert lexicon.inflect("tag", "N;DAT;PL")[0].form == "tagen"


def test_a_change_inside_the_stem():
    roots = ["ktb", "drs", "qtl", "jls", "xrj", "fth"]
    rows = [("{}a{}a{}a".format(*root), "{}u{}i{}a".format(*root), "V;PASS") for root in roots]
    assert best(rows, "nazala", "V;PASS") == "nuzila"


def test_forms_of_several_words():
    rows = [(stem + "en", f"habe ge{stem}t", "V;PRF") for stem in ("mach", "sag", "kauf")]
    rows += [
        (p + s + "en", f"{s}te {p}", "V;PST") for p, s in product(("auf", "zu"), ("mach", "sag"))
    ]
    assert best(rows, "lachen", "V;PRF") == "habe gelacht"
    assert best(rows, "zuhören", "V;PST") == "hörte zu"
    # This particle moves only in another tag's row.
    rows += [("mitmachen", "macht mit", "V;PRS"), ("kaufen", "kaufte", "V;PST")]
    assert best(rows, "mitteilen", "V;PST") == "teilte mit"
    assert best(rows, "lachen", "V;PST") == "lachte"
    assert Lexicon(rows).analyse("teilte mit")[0].lemma == "mitteilen"
    rows = [(verb, verb + "ed", "V;PST") for verb in ("walk", "jump", "talk", "open", "play")]
    rows += [("pick up", "picked up", "V;PST"), ("call off", "called off", "V;PST")]
    assert best(rows, "turn down", "V;PST") == "turned down"


def test_a_listed_cell_gives_its_variants():
    lexicon = Lexicon([("dream", "dreamt", "V;PST"), ("dream", "dreamed", "V;PST")] * 2)
    found = lexicon.inflect("dream", "pst;v")
    assert [(one.form, one.confidence, one.attested) for one in found] == [
        ("dreamt", 1, True),
        ("dreamed", 1, True),
    ]
    assert len(lexicon) == 2


def test_tags_that_differ_only_in_order_stay_apart():
    rows = [
        (s, s + end, tag)
        for s in stems(5)
        for end, tag in (("a", "V;1;SG;2;PL"), ("i", "V;2;SG;1;PL"))
    ]
    assert Lexicon(rows).inflect_many([("lut", "V;2;SG;1;PL"), ("lut", "V;1;SG;2;PL")]) == [
        "luti",
        "luta",
    ]


def test_confidence_falls_where_the_lexicon_is_divided(harmony):
    divided = Lexicon([(stem, stem + "sx"[n % 2], "N;PL") for n, stem in enumerate(stems(40))])
    first, second = divided.inflect("lanuv", "N;PL", top=2)
    assert {first.form, second.form} == {"lanuvs", "lanuvx"}
    assert (
        second.confidence
        <= first.confidence
        < 0.85
        < harmony.inflect("kurok", "N;PL;NOM")[0].confidence
    )


def test_paradigms_keep_to_a_part_of_speech():
    verbs = [(stem + "mak", stem + "du", "V;PST") for stem in stems(6, seed=3)]
    lexicon = Lexicon(HARMONY + verbs)
    filled = {one.tag: one.form for one in lexicon.paradigm("silem")}
    assert filled == {"N;{};{}".format(*cell): turkic("silem", *cell) for cell in CELLS[:5]}
    assert [one.form for one in lexicon.paradigm("vurmak")] == ["vurdu"]
    assert [one.attested for one in lexicon.paradigm(verbs[0][0])] == [True]
    assert [one.form for one in lexicon.paradigm("silem", "PL")] == ["silemler", "silemlerde"]
    with pytest.raises(InputError, match="no tag"):
        lexicon.paradigm("silem", "ADJ")


def test_analysis(harmony):
    found = harmony.analyse("kuroklarda")[0]
    assert (found.lemma, found.form, found.tag) == ("kurok", "kuroklarda", "N;PL;LOC")
    assert found.analogies[0].d == "kuroklarda"
    lemma, form, tag = HARMONY[3]
    listed = harmony.analyse(form)[0]
    assert (listed.lemma, listed.tag, listed.attested) == (lemma, tag, True)


def test_scores(harmony):
    gold = [("kurok", "kurokta", "N;SG;LOC"), ("kurok", "kuroklardan", "N;PL;ABL"), HARMONY[0]]
    gold += [("silem", "silemlar", "N;PL;NOM"), ("silem", "silemler", "N;PL;NOM")]
    score = harmony.score(gold)
    assert (score.cells, score.accuracy, score.distance) == (4, 0.75, 0.25)
    assert (score.attested, score.new_tags) == (1, 1)
    assert score.misses == (("kurok", "N;SG;LOC", ("kurokta",), "kurokda"),)


texts = st.text("aeb \u0301é가(", min_size=1, max_size=6).filter(str.strip)
tag_texts = st.lists(st.sampled_from("NVABC"), min_size=1, max_size=3).map(";".join)


@settings(max_examples=40)
@given(st.lists(st.tuples(texts, texts, tag_texts), min_size=1, max_size=12), texts, tag_texts)
def test_any_lexicon_gives_ranked_forms_that_its_analogies_make(rows, lemma, tag):
    lexicon = Lexicon(rows)
    found = lexicon.inflect(lemma, tag, top=4)
    confidences = [one.confidence for one in found]
    assert confidences == sorted(confidences, reverse=True)
    assert len({one.form for one in found}) == len(found) > 0
    assert found[0].attested or 0 < sum(confidences) <= 1
    for one in found:
        assert one.form == one.form.strip() != ""
        assert one.attested or {precedent.d for precedent in one.analogies} == {one.form}
    assert lexicon.inflect_many([("ab", "N"), (lemma, tag)])[1] == found[0].form
    assert all(one.form == found[0].form for one in lexicon.analyse(found[0].form))


def test_analogies_are_the_solvers_answers(harmony):
    for one in harmony.inflect("silem", "N;PL;ABL", top=20):
        for step in every_analogy(one.analogies):
            assert step.d in [found.value for found in lepage.solve(step.a, step.b, step.c, top=5)]


def test_threads_chunks_and_pickles_change_nothing(harmony):
    questions = [(stem, "N;{};{}".format(*cell)) for stem in stems(30, "ao", 5) for cell in CELLS]
    assert len(questions) > inflector.CHUNK
    shared = pickle.loads(pickle.dumps(harmony))
    with ThreadPoolExecutor(4) as threads:
        singly = list(threads.map(lambda question: shared.inflect(*question)[0].form, questions))
    assert singly == harmony.inflect_many(questions)


def test_a_large_lexicon_is_studied_in_a_sample_but_used_whole(monkeypatch):
    monkeypatch.setattr(inflector, "STUDIED_ROWS", 20)
    rows = [(stem, stem + "s", "N;PL") for stem in stems(200)] + [("mann", "manns", "N;GEN")]
    assert Lexicon(rows).inflect("wald", "N;GEN")[0].analogies[0].a == "mann"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Lexicon([]), "at least one row"),
        (lambda _: Lexicon("lexicon.tsv"), "must be a list"),
        (lambda _: Lexicon([("a", "b", "N"), "abc"]), r"rows\[1\]: a row is"),
        (lambda _: Lexicon([("a", float("nan"), "N")]), "must be text"),
        (lambda _: Lexicon([("a", "b\0", "N")]), "control character"),
        (lambda lexicon: lexicon.inflect(" ", "N"), "lemma is empty"),
        (lambda lexicon: lexicon.inflect("a", ";"), "no feature"),
        (lambda lexicon: lexicon.inflect("a", "N", top=0), "top must be"),
        (lambda lexicon: lexicon.inflect_many(["ab"]), r"questions\[0\]"),
        (lambda lexicon: lexicon.analyse_stream("form"), "must be a list"),
        (lambda lexicon: lexicon.score([]), "no gold row"),
    ],
)
def test_bad_input(harmony, call, message):
    with pytest.raises(InputError, match=message):
        list(call(harmony))


def test_limits(harmony, monkeypatch):
    assert harmony.inflect("ka" * 100, "N;PL;NOM")[0].form == "ka" * 100 + "lar"
    with pytest.raises(LimitError, match="200 characters"):
        harmony.inflect("k" * 201, "N")
    with pytest.raises(LimitError, match="50 features"):
        harmony.inflect("k", "N;" * 51)
    with pytest.raises(LimitError, match="order of its columns"):
        Lexicon(("a", "b", f"N;{n}") for n in range(tags.MAX_FEATURES))


@pytest.mark.parametrize(
    ("language", "size", "least"),
    [("turkish", "medium", 0.8), ("swahili", "low", 0.6), ("german", "high", 0.85)],
)
def test_real_lexicons(data, language, size, least):
    lexicon = Lexicon.load(data / "conll2018" / f"{language}-train-{size}")
    assert lexicon.score(data / "conll2018" / f"{language}-dev").accuracy > least


def test_both_published_column_orders_are_recognised(data):
    for path in (data / "sigmorphon2016").iterdir():
        assert all("pos=" in tag for tag in Lexicon.load(path).tags)
    for path in (data / "conll2018").glob("*-train-low"):
        lemma, form, tag = path.read_text("utf-8").split("\n")[0].split("\t")
        assert Lexicon.load(path).entries[0].tag == tag, (lemma, form)
