"""The bank sentences behind a tree, as text."""

from __future__ import annotations

from collections.abc import Sequence

from lepage.syntax.analysis import Analysis, Support
from lepage.syntax.treebank import Treebank

_AROUND, _INSIDE, _WIDEST_PIECE = 3, 8, 72


def _printable(text: str) -> str:
    """Control characters would steer a terminal."""
    return "".join(c if c.isprintable() or c == "\xa0" else ascii(c)[1:-1] for c in text)


def excerpt(words: Sequence[str], start: int, end: int, around: int = _AROUND) -> str:
    """A span in square brackets, with a few words on each side.

    >>> excerpt("we saw that the lamp is on".split(), 3, 5, around=1)
    '… that [the lamp] is …'
    """
    inside = list(words[start:end])
    if len(inside) > _INSIDE:
        inside[_INSIDE // 2 : -_INSIDE // 2] = ["…"]
    before = ["…"] * (0 < around < start) + list(words[max(start - around, 0) : start])
    after = list(words[end : end + around]) + ["…"] * (0 < around < len(words) - end)
    return _printable(" ".join([*before, f"[{' '.join(inside)}]", *after]))


def support_line(bank: Treebank, support: Support) -> str:
    """The bank sentence, numbered from 1 as `lepage draw --number` counts."""
    forest = bank.forest.taking([support.index])
    words = forest.names(forest.labels[forest.is_word])
    return f"tree {support.index + 1}: {excerpt(words, support.start, support.end)}"


def explanation(bank: Treebank, analysis: Analysis) -> str:
    """For each bracket, its confidence, the pieces that it shares, and their sentences."""
    if hasattr(analysis, "kind"):
        from lepage.display.analogies import explain_analysis

        return explain_analysis(bank, analysis)
    words, lines = analysis.tree.leaves(), []
    for bracket in analysis.brackets:
        span = excerpt(words, bracket.start, bracket.end, around=0)
        lines.append(f"{_printable(bracket.label)} {span}  {bracket.confidence:.2f}")
        shown = None
        for support in bracket.support:
            if support.piece != shown:
                shown = support.piece
                piece = shown if len(shown) <= _WIDEST_PIECE else shown[: _WIDEST_PIECE - 1] + "…"
                lines.append(
                    f"  {'shares' if support.whole else 'is partly like'} {_printable(piece)}"
                )
            lines.append(f"    {support_line(bank, support)}")
        if not bracket.support:
            lines.append("  no bank tree has a bracket like it")
    if not lines:
        lines = [
            f"tree {i + 1}: {_printable(' '.join(bank.sentences[i]))}" for i in analysis.examples
        ]
    return "\n".join(lines)
