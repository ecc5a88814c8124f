"""Corpora, training, alignment and the laws of change."""

import gzip
import sys
import zipfile
from unittest.mock import patch

import naive_probes as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from lepage.errors import InputError, LepageError, LimitError
from lepage.vectors import probes
from lepage.vectors.arrays import directions
from lepage.vectors.probes import Corpus, corpora, laws, training
from lepage.vectors.space import Vectors

TEXT = "The naïve cat sat.  It didn't\nrun far!\n\nA heading\n\nनमस्ते well-known 1.5"
SENTENCES = [
    ["the", "naïve", "cat", "sat"],
    ["it", "didn't", "run", "far"],
    ["a", "heading"],
    ["नमस्ते", "well-known", "1.5"],
]
texts = st.lists(st.lists(st.sampled_from("abcdefg"), min_size=2, max_size=9), min_size=1)


def topical(seed, moved=(), sentences=3000, strays=0.1):
    """Word 10 t + i is of topic t, and rarer the higher i is; `moved` ranks change topic."""
    random, weights = np.random.default_rng(seed), 1 / np.arange(2, 12)
    topics = np.arange(100).reshape(10, 10)
    for rank in moved:
        topics[:, rank] = np.roll(topics[:, rank], 1 + rank % 9)
    ranks = random.choice(10, (sentences, 6), p=weights / weights.sum())
    own = random.integers(10, size=(sentences, 1))
    own = np.where(random.random(ranks.shape) < strays, random.integers(10, size=ranks.shape), own)
    return Corpus.of(topics[own, ranks].astype(str).tolist())


@pytest.mark.parametrize(
    "saved",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", " \r\n"),
        TEXT.replace("ï", "i\u0308").replace("'", "’").replace("heading", "head\xading"),
    ],
)
@pytest.mark.parametrize("at_once", [3, 7, 1000])
def test_text_gives_the_same_words_however_it_is_saved(tmp_path, monkeypatch, saved, at_once):
    monkeypatch.setattr(corpora, "_CHARACTERS_AT_ONCE", at_once)
    (tmp_path / "text.txt").write_bytes(saved.encode())
    assert list(Corpus.load(tmp_path / "text.txt").sentences()) == SENTENCES


def test_tokenized_text_is_taken_as_it_is(tmp_path):
    (tmp_path / "text.txt").write_text("Null nan 1/2 .\nx  3\xa01/4\n", "utf-8")
    found = Corpus.load(tmp_path / "text.txt", tokenized=True)
    assert list(found.sentences()) == [["Null", "nan", "1/2", "."], ["x", "3\xa01/4"]]


def test_folders_archives_and_gzip_hold_dated_texts(tmp_path):
    (tmp_path / "1800s").mkdir()
    (tmp_path / "1800s" / "a.txt").write_text("one one one one")
    (tmp_path / "1900-b.txt.gz").write_bytes(gzip.compress(b"two two"))
    (tmp_path / "README").write_text("not a text")
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("more/1950-c.txt", "three three")
        archive.writestr("__MACOSX/more/._1950-c.txt", b"\0\xff")
    corpus = Corpus.load(tmp_path)
    assert list(corpus.between(1850, 1949).sentences()) == [["two", "two"]]
    assert {n: len(p) for n, p in corpus.periods().items()} == {"1800-1800": 4, "1900-1950": 4}
    assert list(corpus.periods([1950])) == ["1800-1900", "1950-1950"]
    for parts, message in ((4, "do not divide"), ([1700], "no text is from")):
        with pytest.raises(InputError, match=message):
            corpus.periods(parts)


def test_every_file_in_another_encoding_is_named_with_the_ways_out(tmp_path, caplog):
    for name, content in (("a", "café au".encode()), ("b", b"caf\xe9 au"), ("c", b"x\xa1y")):
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"text: 'b', 'c';.*--encoding.*--skip-bad-bytes"):
        Corpus.load(tmp_path)
    assert Corpus.load(tmp_path / "b", encoding="cp1252").words[1] == "café"
    assert Corpus.load(tmp_path, skip_bad_bytes=True).words[1:] == ("café", "au", "caf", "x", "y")
    assert "skipped in 'b', 'c'" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"...", "holds no words"),
        ("a.txt", "a b".encode("utf-16-le"), "not UTF-8"),
        ("a.zip", b"text", "cannot read"),
        ("a.gz", gzip.compress(b"text " * 99)[:-9], "cannot read"),
        ("a.txt", b"a" * 1_100_000, "without a space"),
    ],
    ids=range(5),
)
def test_a_bad_corpus_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LepageError, match=message):
        Corpus.load(tmp_path / name)


@settings(max_examples=40)
@given(texts, st.integers(1, 4), st.integers(2, 30), st.integers(1, 2))
def test_ppmi_is_its_definition(sentences, window, at_once, min_count):
    corpus = Corpus.of(sentences)
    numbers = training.commonest(corpus, min_count)
    words = [corpus.words[number] for number in numbers]
    counts = {k: n for k, n in naive.cooccurrences(sentences, window).items() if {*k} <= {*words}}
    expected = naive.ppmi(counts, 0.75)
    with patch.object(training, "_TOKENS_AT_ONCE", at_once):
        found = training.ppmi(training.cooccurrences(corpus, numbers, window)).toarray()
    flat = [expected.get((word, context), 0) for word in words for context in words]
    assert found.ravel() == pytest.approx(flat, abs=1e-5)


@settings(max_examples=40)
@given(texts)
def test_polysemy_is_one_over_the_clustering_coefficient(sentences):
    corpus = Corpus.of(sentences)
    weights = naive.ppmi(naive.cooccurrences(sentences, 2), 1)
    links = {pair for pair, weight in weights.items() if weight > 1e-9}
    found = laws.polysemy(corpus, np.arange(1, len(corpus.words)), 2)
    expected = [naive.clustering_coefficient(links, word) for word in corpus.words[1:]]
    assert np.nan_to_num(1 / found) == pytest.approx(expected)


@pytest.mark.parametrize("method", training.METHODS)
def test_each_method_finds_planted_topics_and_repeats_itself(method):
    if method == "skip-gram":
        pytest.importorskip("gensim")
    corpus, dimensions = topical(0, sentences=1500, strays=0), None if method == "ppmi" else 10
    vectors, again = (probes.train(corpus, method, dimensions=dimensions) for _ in range(2))
    assert np.array_equal(vectors.matrix, again.matrix)
    assert int(vectors.words[0]) % 10 == 0
    for word in vectors:
        assert {int(near.word) // 10 for near in vectors.nearest(word, 5)} == {int(word) // 10}


def test_skip_gram_without_gensim_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(LepageError, match=r'needs gensim.*pip install "\.\[train\]"'):
        probes.train(topical(0, sentences=100), "skip-gram")


def test_training_past_a_limit_is_refused(monkeypatch):
    corpus = topical(0, sentences=100)
    with pytest.raises(LimitError, match="window"):
        probes.train(corpus, window=training.MAX_WINDOW + 1)
    with pytest.raises(LimitError, match="numbers"):
        probes.train(corpus, "skip-gram", dimensions=10**8)
    with pytest.raises(LimitError, match="words to fit"):
        probes.laws_of_change({"a": corpus, "b": corpus}, words=laws.MAX_WORDS + 1)
    monkeypatch.setattr(corpora, "MAX_TOKENS", 3)
    with pytest.raises(LimitError, match="more than 3"):
        Corpus.of(["a b c d"])


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_alignment_is_scipys_on_the_shared_words(seed):
    before, after = np.random.default_rng(seed).normal(size=(2, 30, 5))
    old, new = Vectors(map(str, range(30)), before), Vectors(map(str, range(34, 4, -1)), after)
    turn, _ = orthogonal_procrustes(directions(before[5:]), directions(after[:4:-1]))
    assert probes.align(old, new).matrix == pytest.approx(before @ turn, abs=1e-3)


def test_a_planted_move_is_found_through_a_rotation_with_its_neighbours():
    random = np.random.default_rng(0)
    places = random.normal(size=(200, 8))
    places[1] = places[0] + 0.01
    old = Vectors(map(str, range(200)), places)
    places[0] = places[2] + 0.01
    new = Vectors(old.words, places @ ortho_group.rvs(8, random_state=random))
    moved, still = probes.displacement(old, new, top=2, neighbours=1)
    assert (moved.word, moved.rank, moved.old, moved.new) == ("0", 1, ("1",), ("2",))
    assert moved.distance > 100 * still.distance
    assert probes.displacement(old, new, ["absent", "0"], neighbours=1) == [moved]
    with pytest.raises(InputError, match="share 8 words"):
        probes.displacement(old, new, among=8)
    with pytest.raises(InputError, match="8 and 7 dimensions"):
        probes.align(old, Vectors(old.words, places[:, 1:]))


def test_the_regression_recovers_planted_laws_and_its_intervals_cover_them():
    word, period, covered = np.tile(np.arange(200), 3), np.repeat(np.arange(3), 200), []
    for seed in range(200):
        random = np.random.default_rng(seed)
        frequency, senses, own = random.normal(size=(3, 200))[:, word]
        senses += frequency
        change = -0.8 * frequency + 0.4 * senses + own + period + random.normal(size=600) / 2
        *slopes, _ = laws.regress(np.column_stack([change, frequency, senses]), period, word)
        covered += [s.low < true < s.high for s, true in zip(slopes, (-0.8, 0.4), strict=True)]
    assert 0.91 < np.mean(covered) < 0.98


def test_change_planted_in_rare_words_stands_out_from_the_control():
    found = probes.laws_of_change(
        {"early": topical(0), "late": topical(1, moved=(6, 7, 8, 9))}, dimensions=10
    )
    assert found.observed.frequency.high < 0
    assert found.observed.mean_distance > 10 * found.control.mean_distance
    steady = probes.laws_of_change({"early": topical(0), "late": topical(1)}, dimensions=10)
    assert steady.observed.mean_distance < found.observed.mean_distance / 10


def test_the_speeches_show_a_known_change(data):
    archives = (data / "nltk_data" / "corpora" / f"{n}.zip" for n in ("inaugural", "state_union"))
    periods = Corpus.load(*archives, skip_bad_bytes=True).periods([1970])
    (shift,) = probes.displacement(*map(probes.train, periods.values()), ["welfare"], among=600)
    assert shift.rank <= 10
    assert "reform" in shift.new
