"""The bank sentences behind a tree, as text."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from lepage.printable import printable
from lepage.syntax.analysis import Analysis, Support
from lepage.syntax.treebank import Treebank

if TYPE_CHECKING:
    from lepage.syntax.audit import Suspect

_AROUND, _INSIDE, _WIDEST_PIECE = 3, 8, 72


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
    return printable(" ".join([*before, f"[{' '.join(inside)}]", *after]))


def support_line(bank: Treebank, support: Support) -> str:
    """The bank sentence, numbered from 1 as `lepage draw --number` counts."""
    forest = bank.forest.taking([support.index])
    words = forest.names(forest.labels[forest.is_word])
    return f"tree {support.index + 1}: {excerpt(words, support.start, support.end)}"


def _pieces(bank: Treebank, supports: Sequence[Support], verb: str) -> list[str]:
    lines = []
    for (piece, whole), group in groupby(supports, lambda support: (support.piece, support.whole)):
        shown = piece if len(piece) <= _WIDEST_PIECE else piece[: _WIDEST_PIECE - 1] + "…"
        lines.append(f"  {verb if whole else 'is partly like'} {printable(shown)}")
        lines += [f"    {support_line(bank, support)}" for support in group]
    return lines


def accusation(bank: Treebank, suspect: Suspect) -> str:
    """Where a tree looks wrong, the change that would mend it, and the trees that say so."""
    place = bank.entries.place(suspect.index)
    lines = [
        f"{printable(place)}  suspicion {suspect.suspicion:.2f}",
        f"  {support_line(bank, Support(suspect.index, suspect.start, suspect.end, ''))}",
        f"  it has    {printable(suspect.before)}",
        f"  proposed  {printable(suspect.after)}",
    ]
    if not suspect.as_proposed:
        return "\n".join(lines + _pieces(bank, suspect.conflicts, "others have"))
    counts = f"{suspect.as_proposed} as proposed, {suspect.as_given} as it has them"
    lines.append(f"  the same words elsewhere: {counts}")
    return "\n".join(lines + [f"    {support_line(bank, other)}" for other in suspect.conflicts])


def explanation(bank: Treebank, analysis: Analysis) -> str:
    """For each bracket, its confidence, the pieces that it shares, and their sentences."""
    if hasattr(analysis, "kind"):
        from lepage.display.analogies import explain_analysis

        return explain_analysis(bank, analysis)
    words, lines = analysis.tree.leaves(), []
    for bracket in analysis.brackets:
        span = excerpt(words, bracket.start, bracket.end, around=0)
        lines.append(f"{printable(bracket.label)} {span}  {bracket.confidence:.2f}")
        lines += _pieces(bank, bracket.support, "shares") or ["  no bank tree has a like bracket"]
    if not lines:
        lines = [
            f"tree {i + 1}: {printable(' '.join(bank.sentences[i]))}" for i in analysis.examples
        ]
    return "\n".join(lines)
