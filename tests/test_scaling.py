import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, cycle, islice
from multiprocessing import get_context

import pytest

import lepage
from lepage.parallel import in_order


def equations(number):
    chance = random.Random(0)

    def word(most):
        return "".join(chance.choices("aäbeklst", k=chance.randint(0, most)))

    for _ in range(number):
        first, second, old, new = word(6), word(6), word(2), word(3)
        yield first + old, first + new, second + chance.choice([old, word(2)])


OTHERS = [
    (["it", "is"], ["is", "it"], ["he", "is"]),
    ((1, 2), (1, 2, 3), (4, 2)),
    ("(NP (N cat))", "(NP (A old) (N cat))", "(NP (N dog))"),
    tuple(map(lepage.read_tree, ["(a b)", "(a b c)", "(d b)"])),
    ("aaaa", "b", "c"),
]


@pytest.mark.parametrize(
    ("number", "options"),
    [(5000, {}), (200, {"exact": True}), (200, {"exact": True, "weights": {("a", "ä"): 0.5}})],
)
def test_dask_gives_the_same_answers(dask_executor, number, options):
    triples = [*equations(number), *OTHERS]
    here = lepage.solve_many(triples, workers=1, **options)
    assert None in here
    assert len(set(map(str, here))) > number // 2
    assert lepage.solve_many(triples, executor=dask_executor, **options) == here
    assert list(lepage.solve_stream(iter(triples), executor=dask_executor, **options)) == here


def test_an_error_on_a_worker_names_its_triple(dask_executor):
    triples = [*equations(300), ("a", "b", "c" * 1001)]
    values = lepage.solve_stream(triples, executor=dask_executor)
    assert list(islice(values, 300)) == lepage.solve_many(triples[:300])
    with pytest.raises(lepage.LimitError, match=r"triples\[300\]"):
        next(values)


def test_a_pool_of_processes_serves_too_and_stays_open():
    triples = list(equations(300))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert lepage.solve_many(triples, executor=pool) == lepage.solve_many(triples)
        assert pool.submit(len, "ab").result() == 2


def test_an_endless_stream_is_drawn_only_a_little_ahead():
    with ThreadPoolExecutor(2) as pool:
        values = lepage.solve_stream(cycle([("a", "ab", "c")]), executor=pool, workers=1)
        assert next(values) == "cb"
        jobs = count()
        assert next(in_order(str, jobs, workers=3, executor=pool)) == "0"
        assert next(jobs) == 7


def test_what_is_no_executor_is_refused():
    with pytest.raises(lepage.InputError, match="Executor, not int"):
        lepage.solve_many([("a", "ab", "c")], executor=4)
