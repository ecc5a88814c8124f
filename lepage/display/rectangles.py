"""An analogy drawn in text: its rectangle of distances, and its aligned pieces."""

from collections.abc import Sequence
from typing import Any

from lepage.analogy.solution import Distances
from lepage.printable import printable

EQUALITIES = ("d(A,B)", "d(C,D)"), ("d(A,C)", "d(B,D)"), ("d(B,C)", "d(A,D)")


def shown(term: Any) -> str:
    """A term on one line: text as it is, words with spaces between them."""
    return term if isinstance(term, str) else " ".join(map(str, term))


def rectangle(terms: Sequence[str], distances: Distances) -> str:
    """The corners A, B, C and D, with a distance on each side and diagonal.

    >>> print(rectangle(["walk", "walked", "jump", "jumped"], Distances(2, 2, 4, 4, 6, 6)))
    A ───── 2 ───── B    A  walk
    │ ╲           ╱ │    B  walked
    │   6       6   │    C  jump
    │     ╲   ╱     │    D  jumped
    4       ╳       4
    │     ╱   ╲     │    d(A,B) = d(C,D)   2 = 2
    │   ╱       ╲   │    d(A,C) = d(B,D)   4 = 4
    │ ╱           ╲ │    d(B,C) = d(A,D)   6 = 6
    C ───── 2 ───── D
    """
    ab, cd, ac, bd, bc, ad = numbers = [f"{number:g}" for number in distances]
    frame = [
        f"A {f' {ab} ':─^13} B",
        "│ ╲           ╱ │",
        f"│{ad:^7} {bc:^7}│",
        "│     ╲   ╱     │",
        f"{ac:<8}╳{bd:>8}",
        "│     ╱   ╲     │",
        "│   ╱       ╲   │",
        "│ ╱           ╲ │",
        f"C {f' {cd} ':─^13} D",
    ]
    sums = zip(EQUALITIES, numbers[::2], numbers[1::2], distances.equalities, strict=True)
    legend = [f"{corner}  {printable(term)}" for corner, term in zip("ABCD", terms, strict=True)]
    legend.append("")
    for (left, right), first, second, holds in sums:
        verdict = f"{first} = {second}" if holds else f"{first} ≠ {second}   fails"
        legend.append(f"{left} = {right}   {verdict}")
    lines = zip(frame, [*legend, ""], strict=True)
    return "\n".join(f"{left}    {right}".rstrip() for left, right in lines)


def aligned_pieces(pieces: Sequence[Sequence[Any]]) -> str:
    """A row for each term and a column for each piece.

    >>> print(aligned_pieces([("walk", "walk", "jump", "jump"), ("", "ed", "", "ed")]))
    A  walk │
    B  walk │ ed
    C  jump │
    D  jump │ ed
    """
    from rich.cells import cell_len

    columns = [[printable(shown(part)) for part in piece] for piece in pieces]
    for column in columns:
        width = max(map(cell_len, column))
        column[:] = [cell + " " * (width - cell_len(cell)) for cell in column]
    rows = zip("ABCD", *columns, strict=True)
    return "\n".join(f"{corner}  {' │ '.join(cells)}".rstrip() for corner, *cells in rows)
