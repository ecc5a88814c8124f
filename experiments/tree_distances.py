"""The speed of the tree distances on Penn trees, on one thread, beside x-ted and plain Python."""

import random
from collections.abc import Callable
from itertools import product
from typing import Any

import xted
from nltk import Tree

from experiments.common import best_time, data_folder, print_table
from lepage.metric.trees import tree_cdist, tree_distance
from lepage.syntax.treebank import Treebank

SIDE = 64

Node = tuple[str, list["Node"], int]


def as_nodes(tree: Tree | str) -> Node:
    """Label, children and size."""
    if isinstance(tree, str):
        return tree, [], 1
    children = list(map(as_nodes, tree))
    return tree.label(), children, 1 + sum(child[2] for child in children)


def plain_selkow(a: Node, b: Node) -> int:
    """Selkow's algorithm as published, with the subtree sizes worked out beforehand."""
    row = [int(a[0] != b[0])]
    for y in b[1]:
        row.append(row[-1] + y[2])
    for x in a[1]:
        above, row = row, [row[0] + x[2]]
        for j, y in enumerate(b[1]):
            row.append(min(above[j] + plain_selkow(x, y), above[j + 1] + x[2], row[j] + y[2]))
    return row[-1]


def as_lists(tree: Tree) -> tuple[list[int], list[str]]:
    """Parents and labels in preorder, which is what x-ted takes."""
    parents: list[int] = []
    labels: list[str] = []

    def visit(node: Tree, parent: int) -> None:
        here = len(parents)
        parents.append(parent)
        labels.append(node.label())
        for child in node:
            if isinstance(child, str):
                parents.append(here)
                labels.append(child)
            else:
                visit(child, here)

    visit(tree, -1)
    return parents, labels


def x_ted(a: Any, b: Any) -> int:
    return int(xted.x_ted_compute(*a, *b))


def compared(
    rows: list[Tree],
    columns: list[Tree],
    metric: str,
    prepare: Callable[[Tree], Any],
    peer: Callable[[Any, Any], int],
) -> list[list[str]]:
    """Both sides start from NLTK trees, and convert each once a matrix or once a call."""
    pairs = list(product(rows, columns))
    jobs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "`cdist`": (
            lambda: tree_cdist(rows, columns, metric=metric, workers=1).ravel().tolist(),
            lambda: [peer(*pair) for pair in product(map(prepare, rows), map(prepare, columns))],
        ),
        "a call for each pair": (
            lambda: [tree_distance(a, b, metric=metric) for a, b in pairs],
            lambda: [peer(prepare(a), prepare(b)) for a, b in pairs],
        ),
    }
    table = []
    for name, (ours, theirs) in jobs.items():
        if ours() != theirs():
            raise AssertionError(f"the {metric} distances differ from the peer's")
        mine, other = (best_time(work, 3) / len(pairs) * 1e6 for work in (ours, theirs))
        table.append(
            [f"{metric}, {name}", f"{mine:.1f} µs", f"{other:.0f} µs", f"{other / mine:.1f}×"]
        )
    return table


def main() -> None:
    trees = Treebank.load(data_folder() / "treebanks" / "penn.train.mrg").bare_trees
    sample = random.Random(0).sample(trees, 2 * SIDE)
    rows, columns = sample[:SIDE], sample[SIDE:]
    print(f"{sum(as_nodes(tree)[2] for tree in sample) / len(sample):.0f} nodes a tree\n")
    header = ["A pair of trees", "`lepage`"]
    print_table(
        [*header, "x-ted", "Ratio"], compared(rows, columns, "zhang-shasha", as_lists, x_ted)
    )
    print_table(
        [*header, "Python", "Ratio"], compared(rows, columns, "selkow", as_nodes, plain_selkow)
    )


if __name__ == "__main__":
    main()
