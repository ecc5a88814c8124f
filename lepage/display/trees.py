"""Trees drawn as text by NLTK and as SVG by svgling."""

from __future__ import annotations

import io
import shutil
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lepage.files import PathLike, write_whole
from lepage.metric.brackets import scan_tree
from lepage.metric.forests import Forest
from lepage.syntax.pictures import svg_of, visible, with_stand_ins

if TYPE_CHECKING:
    from nltk import Tree

# NLTK's layout fills a grid of levels by leaves.
_MOST_LEAVES = 400


@dataclass(frozen=True, repr=False)
class Drawing:
    """A tree ready to show: `print` draws it as text, and a notebook as a picture."""

    forest: Forest

    def text(self, width: int | None = None) -> str:
        """The tree from the top down, or as an outline if that is wider than `width` columns."""
        from nltk.tree.prettyprinter import TreePrettyPrinter

        forest, restore = with_stand_ins(self.forest)
        is_leaf = forest.sizes == 1
        if len(is_leaf) == 1 or np.count_nonzero(is_leaf) > _MOST_LEAVES:
            return self.outline()
        # With words as numbers, NLTK keeps their order even when some have no tag.
        (tree,) = replace(forest, is_word=is_leaf).trees()
        for number, position in enumerate(tree.treepositions("leaves")):
            tree[position] = number
        printer = TreePrettyPrinter(tree, forest.names(forest.labels[is_leaf]))
        lines = printer.text(unicodelines=True, maxwidth=None, nodedist=2).splitlines()
        lines = [line.rstrip() for line in lines if line.strip()]
        margin = min(len(line) - len(line.lstrip()) for line in lines)
        if width is not None and max(map(len, lines)) - margin > width:
            return self.outline()
        return restore("\n".join(line[margin:] for line in lines), str)

    def outline(self) -> str:
        """The tree from left to right, a node a line, with each tag beside its word."""
        from rich.console import Console
        from rich.text import Text
        from rich.tree import Tree as Branch

        forest = self.forest.renamed(visible)
        names, is_tag = forest.names(forest.labels), forest.is_tag().tolist()
        path = [Branch("", hide_root=True)]
        for node, depth in enumerate(forest.depths().tolist()):
            if not (node and is_tag[node - 1]):
                label = " ".join(names[node : node + 1 + is_tag[node]])
                path[depth + 1 :] = [path[depth].add(Text(label))]
        page = io.StringIO()
        room = 4 * (int(forest.depths().max()) + max(map(len, names)) + 1)
        Console(file=page, width=room, color_system=None, force_jupyter=False).print(path[0])
        return "\n".join(line.rstrip() for line in page.getvalue().splitlines())

    def svg(self) -> str:
        """The tree as a picture, black on white."""
        return svg_of(self.forest)

    def save(self, path: PathLike) -> None:
        """Write the picture as an SVG file."""
        write_whole(path, self.svg() + "\n")

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()


def draw(tree: Tree | str | Any) -> Drawing:
    """Draw a tree, bracket text, or a result that has a `.tree`.

    >>> print(draw("(NP (DT a) (NN cat))").outline())
    NP
    ├── DT a
    └── NN cat
    """
    tree = getattr(tree, "tree", tree)
    return Drawing(scan_tree(tree) if isinstance(tree, str) else Forest.of([tree]))


def terminal_tree(tree: Tree | str) -> str:
    """The tree as text that fits the terminal."""
    return draw(tree).text(shutil.get_terminal_size().columns)
