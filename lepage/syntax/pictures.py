"""A tree as SVG. It is here, below `display`, so that an `Analysis` can show itself."""

import html
import re
from collections.abc import Callable
from dataclasses import replace

from lepage.metric.forests import Forest
from lepage.printable import printable

_FIRST_STAND_IN = 0x20000  # ideographs, which no library strips or escapes
_STAND_IN = re.compile("([\U00020000-\U00029fff])\\1*")


def visible(name: str) -> str:
    """A label or word as it is drawn."""
    return printable(name) or "()"


def with_stand_ins(
    forest: Forest, wide: str = ""
) -> tuple[Forest, Callable[[str, Callable[[str], str]], str]]:
    """NLTK and svgling measure text by `len`, which is wrong for Chinese or Hindi.

    So they lay out stand-ins as long as the names are wide, which the function then replaces.
    The `wide` letters count one and a half.
    """
    from rich.cells import cell_len

    forest = forest.compacted().renamed(visible)
    stand_ins = [
        chr(_FIRST_STAND_IN + code) * max(cell_len(name) + sum(map(name.count, wide)) // 2, 1)
        for code, name in enumerate(forest.symbols)
    ]

    def restore(page: str, quote: Callable[[str], str]) -> str:
        return _STAND_IN.sub(lambda m: quote(forest.symbols[ord(m[1]) - _FIRST_STAND_IN]), page)

    return replace(forest, symbols=stand_ins), restore


def svg_of(forest: Forest) -> str:
    """The forest's one tree as a picture, black on white."""
    import svgling

    forest, restore = with_stand_ins(forest, wide="MWmw")
    # svgling clips a label at its estimated width, so the estimate allows for capitals.
    layout = svgling.draw_tree(forest.trees()[0], average_glyph_width=1.6, leaf_padding=1.5)
    picture = layout.get_svg()
    picture["style"] += "; background-color: white"
    return restore(picture.tostring(), html.escape)
