"""Trees drawn as text by NLTK and as SVG by svgling."""

from __future__ import annotations

import html
import io
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lepage.files import PathLike, write_whole
from lepage.metric.brackets import scan_tree
from lepage.metric.forests import Forest

if TYPE_CHECKING:
    from nltk import Tree

_FIRST_STAND_IN = 0x20000  # ideographs, which no library strips or escapes
_STAND_IN = re.compile("([\U00020000-\U00029fff])\\1*")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# NLTK's layout fills a grid of levels by leaves.
_MOST_LEAVES = 400


def _visible(name: str) -> str:
    """Control characters spelled out: they would steer a terminal and are not valid XML."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], name) or "()"


@dataclass(frozen=True, repr=False)
class Drawing:
    """A tree ready to show: `print` draws it as text, and a notebook as a picture."""

    forest: Forest

    def text(self, width: int | None = None) -> str:
        """The tree from the top down, or as an outline if that is wider than `width` columns."""
        from nltk.tree.prettyprinter import TreePrettyPrinter

        forest, restore = self._with_stand_ins()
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

        forest = self.forest.renamed(_visible)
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
        import svgling

        forest, restore = self._with_stand_ins()
        # svgling clips a label at its estimated width, so the estimate allows for capitals.
        layout = svgling.draw_tree(forest.trees()[0], average_glyph_width=1.6, leaf_padding=1.5)
        picture = layout.get_svg()
        picture["style"] += "; background-color: white"
        return restore(picture.tostring(), html.escape)

    def save(self, path: PathLike) -> None:
        """Write the picture as an SVG file."""
        write_whole(path, self.svg() + "\n")

    def _with_stand_ins(self) -> tuple[Forest, Callable[[str, Callable[[str], str]], str]]:
        """Both libraries measure text by `len`, which is wrong for Chinese or Hindi.

        So they lay out stand-ins as long as the names are wide, which the function then replaces.
        """
        from rich.cells import cell_len

        forest = self.forest.compacted().renamed(_visible)
        stand_ins = [
            chr(_FIRST_STAND_IN + code) * max(cell_len(name), 1)
            for code, name in enumerate(forest.symbols)
        ]

        def restore(page: str, quote: Callable[[str], str]) -> str:
            return _STAND_IN.sub(lambda m: quote(forest.symbols[ord(m[1]) - _FIRST_STAND_IN]), page)

        return replace(forest, symbols=stand_ins), restore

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
