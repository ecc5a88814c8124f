"""The Python API from several threads at once gives what it gives from one."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Barrier, Event

import pytest

import lepage

THREADS = 4
TREES = "(NP (D a) (N cat))", "(NP (D a) (A old) (N cat))", "(NP (D the) (N dog))"


@pytest.fixture(autouse=True)
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def at_once(work):
    """`work(number)` on every thread, all starting together."""
    start = Barrier(THREADS)

    def run(number):
        start.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def test_functions_on_terms():
    def work(number):
        a, b, c = "arsala" * (number + 1), "mursilun" * (number + 1), "aslama" * (number + 1)
        return [
            (
                lepage.solve(a, b, c),
                lepage.solve(a[:6], b[:8], c[:6], 3, exact=True),
                lepage.solve(*TREES),
                lepage.solve_many([(a, b, c)] * 20),
                lepage.rectangle(a, b, c, b[::-1]),
                lepage.is_analogy(*map(list, (a, b, a, b))),
                lepage.distance(a, b, weights=(1, 1, 2)),
                lepage.distance(*TREES[number % 2 :][:2], metric="zhang-shasha"),
                lepage.cdist([a, b], [b, c]).tolist(),
                lepage.cdist(TREES, TREES).tolist(),
                lepage.align(a, b),
                lepage.align(*TREES[:2]),
                lepage.score(TREES, TREES).measures(),
                lepage.draw(TREES[number % 3]).text(),
            )
            for _ in range(10)
        ]

    assert at_once(work) == [*map(work, range(THREADS))]


def test_one_solution_set():
    def results(found):
        return list(islice(found, 200)), found.count()

    terms = "recevoir", "nous recevions", "percevoir tout"
    shared = lepage.solutions(*terms)
    assert at_once(lambda _: results(shared)) == [results(lepage.solutions(*terms))] * THREADS


def test_one_bank_that_has_derived_nothing_yet():
    starter = lepage.Treebank.load("starter")

    def work(bank):
        return (
            bank.generate("(S (NP (DT) (NN apple)) (VP (VBZ)) (.))", 3),
            bank.match("the lamp is on"),
            bank.match(starter[3], part=True),
            [bank.parse(starter.sentences[n], method="paper") for n in range(120, 140)],
            bank.parse("The old dog sleeps.", cache=False),
        )

    shared = starter.subset(range(120))
    assert at_once(lambda _: work(shared)) == [work(starter.subset(range(120)))] * THREADS


def test_trees_added_while_others_search_are_all_kept():
    bank = lepage.Treebank(TREES)

    def work(number):
        for step in range(25):
            word = f"w{number}-{step}"
            bank.add(f"(NP (D a) (N {word}))")
            (found,) = bank.match(f"(NP (D a) (N {word}))", 0)
            assert bank.sentences[found.index] == ("a", word)

    at_once(work)
    assert len(bank) == len(set(bank.sentences)) == len(TREES) + 25 * THREADS


def test_a_value_is_derived_once_and_not_kept_past_an_added_tree():
    bank, built = lepage.Treebank(TREES), []
    assert at_once(lambda _: bank.derived("key", lambda: built.append(1) or bank.trees))[0]
    assert built == [1]

    building, added, before = Event(), Event(), bank.snapshot()

    def size():
        building.set()
        added.wait()
        return len(bank)

    with ThreadPoolExecutor(1) as pool:
        late = pool.submit(bank.derived, "size", size)
        building.wait()
        bank.add(TREES[0])
        added.set()
    assert (late.result(), before.derived("size", before.__len__)) == (4, 3)
