"""The parser's cache under damage, kills and full disks; threads; and executors."""

import logging
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from lepage import InputError, Treebank
from lepage.syntax.chart import cache, supply
from lepage.vectors.space import Vectors

LAMPS = [
    "(S (NP (DT the) (NN lamp)) (VP (VBZ turns) (RP on)))",
    "(S (NP (DT the) (JJ green) (NN signal)) (VP (VBZ is) (RP on)))",
    "(S (NP (DT the) (NN signal)) (VP (VBZ is) (RP off)))",
]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LEPAGE_CACHE", str(tmp_path))
    return tmp_path / "models"


def fresh_parse(**options):
    return Treebank(LAMPS).parse("the red lamp is off", top=3, **options)


def test_a_second_run_learns_nothing(folder, monkeypatch):
    first = fresh_parse()
    monkeypatch.setattr(supply, "learn", None)
    assert fresh_parse() == first


def test_no_cache_leaves_no_file(folder):
    fresh_parse(cache=False)
    assert not folder.exists()


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "objects", "other bank"])
def test_a_damaged_cache_changes_no_result(folder, damage):
    first = fresh_parse()
    (path,) = folder.iterdir()
    good = path.read_bytes()
    if damage == "objects":
        np.savez(path, **{path.stem: np.array([{}], object)})
    elif damage == "other bank":
        Treebank(["(X (A a) (B b))"]).parse("b a")
        next(other for other in folder.iterdir() if other != path).replace(path)
    else:
        half = len(good) // 2
        flipped = (
            good[:half] + bytes(~b & 255 for b in good[half : half + 999]) + good[half + 999 :]
        )
        path.write_bytes({"empty": b"", "cut": good[:half], "flipped": flipped}[damage])
    assert fresh_parse() == first
    assert cache._read(path) is not None


def test_an_unwritable_cache_changes_no_result(folder, caplog):
    folder.write_text("a file where the folder should be")
    with caplog.at_level(logging.WARNING):
        assert fresh_parse() == fresh_parse(cache=False)
    assert "LEPAGE_CACHE" in caplog.text


def test_other_vectors_get_another_entry_unless_they_agree_on_the_banks_words(folder):
    words = ["lamp", "is", "unseen"]
    for rows in ([[1, 0], [0, 1], [1, 1]], [[1, 0], [0, 1], [5, 1]], [[1, 0], [1, 1], [1, 1]]):
        vectors = Vectors(words, rows)
        assert fresh_parse(vectors=vectors) == fresh_parse(vectors=vectors, cache=False)
    fresh_parse()
    assert len(list(folder.iterdir())) == 3


def other_run(prelude=""):
    """The best tree and its confidence from another process, which first runs the prelude."""
    script = (
        f"import lepage, numpy, os, resource\n{prelude}\n"
        f"print(lepage.Treebank({LAMPS!r}).parse('the red lamp is off')[0].confidence)"
    )
    return subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)


@posix
def test_a_killed_run_and_a_full_disk_leave_no_entry_and_two_runs_share_one(folder):
    expected = f"{fresh_parse(cache=False)[0].confidence}\n"
    killed = other_run(
        "numpy.savez = lambda f, **_: (f.write(b'PK'), f.flush(), os.kill(os.getpid(), 9))"
    )
    assert (killed.returncode, list(folder.glob("*.npz"))) == (-signal.SIGKILL, [])
    full = other_run("resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))")
    assert (full.stdout, list(folder.glob("*.npz"))) == (expected, [])
    assert "set LEPAGE_CACHE" in full.stderr
    with ThreadPoolExecutor(2) as pool:
        assert [run.stdout for run in pool.map(other_run, ["", ""])] == [expected] * 2
    (entry,) = folder.glob("*.npz")
    assert cache._read(entry)


@pytest.fixture(scope="module")
def starter():
    return Treebank.load("starter")


@pytest.fixture(scope="module")
def job(starter):
    """A bank, options with vectors, sentences that it lacks, and their analyses."""
    bank, sentences = starter.subset(range(0, len(starter), 4)), list(starter.sentences[1:300:4])
    words = sorted({word for sentence in starter.sentences for word in sentence})
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 8)))
    options = {"vectors": vectors, "top": 2, "cache": False}
    sentences.append(["he", "said", "that"] * 100)
    return bank, options, sentences, list(bank.parse_many(sentences, workers=1, **options))


def test_threads_that_start_together_learn_once_and_agree(job, monkeypatch):
    bank, options, sentences, expected = job
    fresh, learn, calls = Treebank(bank), supply.learn, []
    monkeypatch.setattr(supply, "learn", lambda *a, **k: calls.append(1) or learn(*a, **k))
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda words: fresh.parse(words, **options), sentences[:30]))
    assert (found, len(calls)) == (expected[:30], 1)


@pytest.mark.parametrize("method", ["chart", "paper"])
def test_threads_may_parse_while_trees_are_added(starter, method):
    bank = starter.subset(range(150))
    bank.parse("a dog", method=method, cache=False)

    def add_and_parse(number):
        bank.add(starter[number])
        bank.parse([*starter.sentences[number], "again"], method=method, cache=False)
        return bank.parse(starter.sentences[number], method=method, cache=False)[0].tree

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_and_parse, range(150, 158))) == list(starter)[150:158]


class Counting:
    """An executor that weighs what is sent through it."""

    def __init__(self, executor):
        self.executor, self.sizes = executor, []

    def submit(self, work):
        self.sizes.append(len(pickle.dumps(work)))
        return self.executor.submit(work)


def test_a_process_pool_gives_the_same_and_gets_the_model_seldom(job):
    bank, options, sentences, expected = job
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        counting = Counting(pool)
        assert list(bank.parse_many(sentences * 5, executor=counting, **options)) == expected * 5
        paper = list(bank.parse_many(sentences[:20], method="paper", executor=pool))
    assert paper == list(bank.parse_many(sentences[:20], method="paper"))
    assert 1 <= sum(size > 500_000 for size in counting.sizes) <= 6 < len(counting.sizes) / 4


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_a_dask_cluster_gives_the_same(job, dask_executor):
    bank, options, sentences, expected = job
    assert list(bank.parse_many(sentences, executor=dask_executor, **options)) == expected


def test_a_bad_sentence_on_an_executor_comes_after_the_results_before_it():
    with ThreadPoolExecutor(2) as pool:
        found = Treebank(LAMPS).parse_many(["the lamp"] * 20 + [""], executor=pool, cache=False)
        assert all(next(found) for _ in range(20))
        with pytest.raises(InputError, match="sentence 21: "):
            next(found)
    with pytest.raises(InputError, match="Executor"):
        Treebank(LAMPS).parse_many(["the lamp"], executor=2)
