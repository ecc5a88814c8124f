"""Far past each limit, the refusal comes in a process that has too little memory to do the work."""

import json
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")

SETUP = """
import io, json, os, sys
from itertools import product
from nltk import Tree
from lepage import *
from lepage.files import read_lines
from lepage.syntax.paper.experiment import leave_one_out

def sparse(start, size):
    with open("file", "w") as file:
        file.write(start)
        file.truncate(size)
    return "file"

def nested(depth):
    tree = Tree("A", ["a"])
    for _ in range(depth):
        tree = Tree("A", [tree])
    return tree

def zigzag(levels, word):
    text = f"(A {word})"
    for level in range(levels):
        side = "(B (C c) (C c) (C c) (C c) (C c) (C c) (C c) (C c) (C c) (C c) (C c))"
        text = f"(A {text} {side})" if level % 2 else f"(A {side} {text})"
    return text

bank = Treebank(["(NP (D a) (N cat))"])
long = "ab" * 10**6
wide = "(A" + " a" * 10**6 + ")"
"""

CASES = {
    "line 2: longer than 1,000,000": "list(read_lines(sparse('a\\n' + long, 10**10)))",
    "larger than 500 MB": "Treebank.load(sparse('(A a)', 10**10))",
    "a term has 2,000,000 symbols": "solve(long, 'a', 'b')",
    "triples[0]: a term has": "solve_many([('a', long, 'b')])",
    "the limit is 1,000": "solutions('a', 'b', list(long))",
    "1,000 steps": "solutions('abc' * 300, 'de' * 400, 'fab' * 300, budget=1000).count()",
    "100,000 answers": "solve('a', 'abcdefghijklmn', 'opqrstuvwxyz', 10**12, exact=True)",
    "100,000,000,000 at most": "distance(long, long[::-1])",
    "2,000,000,000 at most": "distance(long, long[::-1], weights=(2, 2, 3))",
    "400,000,000 at most": "align(long, long[::-1])",
    "10,000,000,000 cells": "cdist(['a'] * 10**6, ['b'] * 10**6)",
    "by 50,000 does not fit in memory": "cdist(['a'] * 50_000, ['b'] * 50_000)",
    "by 40,000 does not fit in memory": "cdist(*[[Tree('A', ['a'])] * 40_000] * 2)",
    "1,000 symbols at most": "Weights(table={(n, ''): 1 for n in range(30_000)})",
    "cost 1,000,000 at most": "Weights(10**9, 10**9, 10**9)",
    "6 decimals": "Weights(table={('a', 'b'): 1 + 1 / 999_983, ('c', 'd'): 1 + 1 / 999_979})",
    "200 levels": "distance(nested(10**5), nested(1))",
    "line 1: the tree is more than 200": "Treebank.load(io.StringIO('(A ' * 10**6 + ')' * 10**6))",
    "5,000 nodes": "read_tree(wide)",
    "tree has more than 5,000 nodes": "draw(Tree('A', ['a'] * 10**6))",
    "forest has more than 5,000": "distance('(a) ' * 10**5, '(b c)')",
    "5,000,000,000 steps": "distance(zigzag(190, 'a'), zigzag(190, 'b'), metric='zhang-shasha')",
    "more than 5,000 words": "bank.match(list(long))",
    "4,000 words are left out": "bank.generate('(NP' + ' (D)' * 4000 + ')')",
    "the limit is 100": "bank.generate('(NP (D))', 10**9)",
    "100,000 resamples": "score(bank, bank).intervals(10**9)",
    "1,000 sentences are close": "leave_one_out(Treebank(f'(A a w{n})' for n in range(30_000)))",
}


def test_every_limit_is_refused_under_a_memory_cap(capped):
    done = capped(
        f"{SETUP}\n"
        f"for call in {list(CASES.values())!r}:\n"
        "    try: print(json.dumps(f'not refused: {eval(call)!r:.80}'))\n"
        "    except LimitError as error: print(json.dumps(str(error)))",
        megabytes=1200,
    )
    assert done.returncode == 0, done.stderr
    messages = dict(zip(CASES, map(json.loads, done.stdout.splitlines()), strict=True))
    assert {wanted: message for wanted, message in messages.items() if wanted not in message} == {}


def test_an_endless_stream_is_refused_where_a_file_is_read_whole(cli, monkeypatch):
    monkeypatch.setattr("lepage.files.MAX_WHOLE_FILE", 2 * 10**6)
    done = cli("draw", "-", stdin="(A a)\n" * 10**6)
    assert done.exit_code == 2
    assert "standard input is larger than 2 MB" in done.stderr
