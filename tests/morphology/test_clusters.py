import pickle
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations, product

import naive_clusters as naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lepage import InputError, LepageError, LimitError, is_analogy
from lepage.morphology.clustering import clusters as module
from lepage.morphology.clustering import families, search, shelves
from lepage.morphology.clustering.clusters import Clusters, clusters
from lepage.morphology.clustering.vocabulary import MAX_TERMS

VERBS = [stem + end for stem in ("jump", "play", "walk") for end in ("", "s", "ed")]

pieces = st.lists(st.text("abc", max_size=2), min_size=1, max_size=3)
paradigms = st.builds(lambda *parts: ["".join(p) for p in product(*parts)][:14], *[pieces] * 3)
word_lists = st.lists(st.text("ab", max_size=4), max_size=14) | paradigms
criteria = st.sampled_from([(False, True), (True, True), (True, False)])


def invented(count, seed=0):
    chance = random.Random(seed)
    stems = [
        "".join(chance.choices("aeiklmnst", k=chance.randint(2, 6))) for _ in range(count // 3)
    ]
    parts = ["", "", "", "un"], stems, ["", "s", "en", "ne", "est"]
    return ["".join(map(chance.choice, parts)) for _ in range(count)]


def test_the_paradigm_of_three_verbs():
    assert [str(cluster) for cluster in clusters(VERBS)] == [
        "jump : jumped :: play : played :: walk : walked",
        "jump : jumps :: play : plays :: walk : walks",
        "jump : play :: jumped : played :: jumps : plays",
        "jump : walk :: jumped : walked :: jumps : walks",
        "jumps : jumped :: plays : played :: walks : walked",
        "play : walk :: played : walked :: plays : walks",
    ]


@given(word_lists, criteria)
def test_clusters_equal_brute_force(words, criterion):
    exact, counts = criterion
    assert clusters(words, exact=exact, counts=counts) == naive.clusters(words, exact, counts)


@given(word_lists, criteria)
def test_every_maximal_cluster_and_the_thinned_ones(words, criterion):
    exact, counts = criterion
    words = words[: 14 if counts else 8]
    every = clusters(words, exact=exact, counts=counts, every=True)
    assert every == naive.clusters(words, exact, counts, small_family=10**6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "SMALL_FAMILY", 2)
        thinned = clusters(words, exact=exact, counts=counts)
    assert thinned == naive.clusters(words, exact, counts, small_family=2)
    assert set(thinned) <= set(every)
    assert {frozenset(r) for c in thinned for r in c} == {frozenset(r) for c in every for r in c}


@given(word_lists.filter(bool), st.integers(2, 4), st.integers(0, 2), st.data())
def test_sizes_and_focus_only_filter(words, least, more, data):
    focus = data.draw(st.sampled_from(words))
    assert clusters(words, min_size=least, max_size=least + more, focus=focus) == [
        cluster
        for cluster in clusters(words)
        if least <= len(cluster) <= least + more and any(focus in ratio for ratio in cluster)
    ]


@settings(max_examples=30)
@given(st.lists(st.text("abc", min_size=20, max_size=70), min_size=3, max_size=4), st.booleans())
def test_terms_longer_than_a_machine_word(parts, exact):
    words = [a + b for a, b in product(parts, repeat=2)]
    assert clusters(words, exact=exact, counts=True) == naive.clusters(words, exact)


@given(st.lists(st.text("abc", min_size=5, max_size=17), min_size=2, max_size=3), criteria)
def test_terms_around_the_width_of_the_table(parts, criterion):
    words, (exact, counts) = [a + b for a, b in product(parts, repeat=2)], criterion
    assert clusters(words, exact=exact, counts=counts) == naive.clusters(words, exact, counts)


@pytest.mark.parametrize("exact", [False, True])
def test_many_strides_jobs_and_bands_with_large_families(monkeypatch, exact):
    monkeypatch.setattr(families, "_RATIOS_IN_STRIDE", 100)
    monkeypatch.setattr(search, "_RATIOS_IN_JOB", 1000)
    monkeypatch.setattr(shelves, "_TERMS_IN_BAND", 16)
    stems = sorted(set(invented(90)))[:70]
    words = stems + [s + "a" for s in stems] + [s[0] + "a" + s[1:] for s in stems[:9]]
    expected = naive.clusters(words, exact)
    assert exact or len(expected[0]) > 64
    assert clusters(words, exact=exact, counts=True) == expected
    focused = [cluster for cluster in expected if any(stems[3] in ratio for ratio in cluster)]
    assert clusters(words, exact=exact, counts=True, focus=stems[3]) == focused


def test_large_families_of_prefixes_and_of_long_and_short_terms():
    stems = sorted(set(invented(60)))[:36]
    stems += [stem * 8 for stem in stems[:6]]
    words = stems + ["zu" + stem for stem in stems] + [stem + "q" for stem in stems]
    assert clusters(words) == naive.clusters(words)
    words += [stem[:3] + "zu" + stem[3:] for stem in stems[::5]]
    assert clusters(words) == naive.clusters(words)


def test_every_cluster_of_a_family_wider_than_a_machine_word():
    stems = sorted(set(invented(90)))[:66]
    words = stems + [s + "a" for s in stems] + [s[0] + "a" + s[1:] for s in stems[:4]]
    assert clusters(words, every=True) == naive.clusters(words, small_family=10**6)


def test_clusters_that_go_to_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(search, "_RATIOS_IN_JOB", 5000)
    words = invented(900)
    expected = list(clusters(words))
    monkeypatch.setattr(shelves, "IN_MEMORY", 2000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    found = clusters(words)
    assert found == expected == pickle.loads(pickle.dumps(found))
    assert (found[::-97], list(tmp_path.iterdir())) == (expected[::-97], [])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(LepageError, match="set TMPDIR"):
        clusters(words)


def test_more_symbols_than_a_byte_can_number():
    words = [chr(0x4E00 + n) + end for n in range(300) for end in ("", "们")[: 1 + (n % 10 == 0)]]
    assert clusters(words) == naive.clusters(words)


def test_more_terms_than_sixteen_bits_can_number():
    words = [(f"word {n}",) for n in range(40_000)] + [("zz", "s")]
    assert Clusters.of([[(w, w + w) for w in words]])[0][-1] == (("zz", "s"), ("zz", "s") * 2)


def test_exact_is_definition_1():
    words = ["setzen", "gesetzt", "lachen", "gelacht", "setzte", "lachte"]
    circumfix = (("gelacht", "gesetzt"), ("lachen", "setzen"), ("lachte", "setzte"))
    assert naive.canonical(circumfix) in clusters(words)
    found = clusters(words, exact=True)
    assert naive.canonical(circumfix) not in found
    assert found
    assert all(is_analogy(*r, *s) for cluster in found for r, s in combinations(cluster, 2))


def test_the_order_of_the_list_and_repeats_do_not_matter():
    words = invented(600)
    assert clusters(words) == clusters(words[::-1] + words[:50], workers=1)


def test_terms_come_back_in_their_type():
    sentences = [[who, verb] for who in ("I", "we") for verb in ("sing", "run")]
    assert clusters(sentences)[0][0] == (["I", "run"], ["I", "sing"])
    assert len(clusters([(1, None), (1, "x"), (2, None), (2, "x")])) == 2
    assert len(clusters(["Ba\u0308r", "Bären", "Frau", "Frauen"])) == 2


def test_a_text_and_a_path(tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(VERBS))
    assert clusters(", ".join(VERBS).title()) == clusters(tmp_path / "list.txt") == clusters(VERBS)


def test_clusters_are_a_sequence():
    found = clusters(invented(300))
    listed = list(found)
    assert [found[n] for n in range(len(found))] == listed
    assert (found[-1], found[3:40:7]) == (listed[-1], listed[3:40:7])
    assert repr(found).startswith(f"<{len(found):,} clusters of ")
    with pytest.raises(IndexError):
        found[len(found)]
    assert clusters([]) == clusters([""]) == clusters(["a", "b"]) == []


@given(st.lists(st.text("a:\\#\nNé ", min_size=1).map(lambda t: f"{t.strip(' ')}."), min_size=4))
def test_saved_clusters_load_again(tmp_path_factory, terms):
    path = tmp_path_factory.getbasetemp() / "clusters.txt"
    found = Clusters.of([[terms[:2], terms[2:4]], [(term, "None") for term in terms]])
    found.save(path)
    assert path.read_text("utf-8") == "".join(f"{cluster}\n" for cluster in found)
    assert Clusters.load(path) == found


def test_threads_and_executors_agree(monkeypatch, dask_executor):
    monkeypatch.setattr(search, "_RATIOS_IN_JOB", 50_000)
    words = invented(1500)
    expected = clusters(words, workers=1)
    with ThreadPoolExecutor(3) as pool:
        assert all(found == expected for found in pool.map(clusters, [words] * 3))
        shared = clusters(words)
        assert all(listed == expected for listed in pool.map(list, [shared] * 3))
    assert clusters(words, executor=dask_executor) == expected


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ("words.txt", {}, "one word"),
        ([1, 2], {}, "not int"),
        ([[[1]]], {}, "hashable"),
        (VERBS, {"min_size": 1}, "min_size"),
        (VERBS, {"min_size": 3, "max_size": 2}, "max_size"),
        (VERBS, {"focus": "Walk"}, "lower case"),
        (VERBS, {"executor": 2}, "Executor"),
    ],
)
def test_bad_input(words, options, message):
    with pytest.raises(InputError, match=message):
        clusters(words, **options)


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (lambda: map(str, range(MAX_TERMS + 1)), {}, "distinct terms"),
        (lambda: ["a" * 1001], {}, "1,001 symbols"),
        (lambda: map("".join, permutations("abcdefg")), {}, "anagrams"),
        (lambda: map(str, range(10_000)), {}, "would compare"),
        (lambda: map(str, range(301)), {"exact": True}, "--counts"),
    ],
)
def test_limits(words, options, message):
    with pytest.raises(LimitError, match=message):
        clusters(words(), **options)


def test_lists_that_blow_up_are_refused_in_little_memory(capped):
    done = capped(
        "import itertools, lepage\n"
        "for words in map(str, range(100_000)), itertools.permutations('abcdef'):\n"
        "    try: lepage.clusters(words, workers=1)\n"
        "    except lepage.LimitError as error: print(error)\n"
    )
    assert done.stdout.count("leave them out") == 2, done.stderr


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_RATIOS", "would hold"), ("MAX_JOB_RATIOS", "few families"), ("MAX_FAMILY", "the same")],
)
def test_limits_on_the_result(monkeypatch, limit, message):
    monkeypatch.setattr(search, limit, 10)
    with pytest.raises(LimitError, match=message):
        clusters(invented(300))
