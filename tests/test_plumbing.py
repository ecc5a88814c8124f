import pickle
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lepage
from lepage.files import read_blocks, read_lines, write_whole
from lepage.metric.strings import unit_distance, weighted_distance
from lepage.metric.weights import UNIT


def test_every_public_name_loads():
    assert {"solve", "Treebank", "LepageError"} <= set(lepage.__all__)
    assert all(getattr(lepage, name).__name__.endswith(name) for name in lepage.__all__)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    write_whole(path, "old")
    with pytest.raises(UnicodeError):
        write_whole(path, "\ud800")
    with pytest.raises(lepage.InputError, match="cannot write"):
        write_whole(tmp_path / "absent" / "out.txt", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


@pytest.mark.parametrize("size", [0, 1, 3, 100])
@given(st.text("ab\n\r\ufeff"))
def test_blocks_hold_the_lines_with_their_numbers(tmp_path_factory, size, text):
    path = tmp_path_factory.getbasetemp() / "blocks.txt"
    path.write_bytes(text.encode())
    lines = [line.removeprefix("\ufeff") for line in text.splitlines()]
    found = [
        numbered
        for first, block in read_blocks(path, size=size)
        for numbered in enumerate(block.split("\n"), first)
    ]
    assert found == list(enumerate(lines, 1))
    assert list(read_lines(path)) == lines


def test_a_command_leaves_scipy_and_scikit_learn_to_those_who_need_them():
    script = (
        "import sys; from lepage.cli.main import run\n"
        "sys.argv[1:] = 'solve', '(a (b c))', '(a (b d))', '(e (b c))'\n"
        "try: run()\n"
        "finally:\n"
        "    print([name for name in ('nltk', 'scipy.linalg', 'sklearn') if name in sys.modules])\n"
        "    import scipy.special; print(scipy.special.comb(4, 2))"
    )
    for _ in range(2):  # compiling does import SciPy's BLAS
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        if "compiling" not in done.stderr:
            break
    assert done.stdout.splitlines()[-2:] == ["['nltk']", "6.0"]


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="only with NUMBA_BOUNDSCHECK=1")
def test_bounds_checks_reach_kernels_and_what_is_built_into_them():
    # Each overruns a view, and so stays within memory of its own if nothing checks.
    symbols, row = np.arange(3, dtype=np.int32), np.zeros(99, np.int64)
    with pytest.raises(IndexError):
        unit_distance(symbols, symbols[::-1].copy(), np.zeros(9, np.uint64)[:1], row)
    with pytest.raises(IndexError):
        weighted_distance(symbols, symbols, UNIT.costs, 9, row[:2])


def test_a_bank_that_the_first_release_pickled_opens():
    bank = lepage.Treebank.__new__(lepage.Treebank)
    bank.__setstate__({"_parts": [lepage.Treebank(["(A (B c))"]).entries], "_derived": {}})
    bank.add("(A (B d))")
    assert pickle.loads(pickle.dumps(bank)).sentences == (("c",), ("d",))
