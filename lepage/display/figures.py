"""A matplotlib figure that saves whole, shows in a notebook, and keeps users' words as text."""

from __future__ import annotations

import io
import logging
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

import numpy as np

from lepage.errors import InputError
from lepage.extras import optional
from lepage.files import PathLike, write_whole
from lepage.printable import printable

FORMATS = ("svg", "png", "pdf")
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
"""Okabe and Ito's, which readers with colour blindness can tell apart."""

FONT_SIZE = 9

_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lepage",
    "font.size": FONT_SIZE + 1,
    "axes.titlesize": FONT_SIZE + 2,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 150,
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_LABEL = 40
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_ROUNDS = 3
_STYLING = threading.Lock()  # matplotlib's settings are global.


def require_matplotlib() -> Any:
    return optional("matplotlib", "plot", "a picture")


def format_of(path: PathLike) -> str:
    """The format that a picture's name asks for. Another name may be a file of the user's."""
    suffix = PurePath(path).suffix.lower()[1:]
    if suffix not in FORMATS:
        raise InputError(f"a picture's name ends in .svg, .png or .pdf, unlike {os.fspath(path)}")
    return suffix


def label(text: str) -> str:
    """The text as a picture shows it; an ellipsis ends one that would not fit."""
    shown = printable(text)
    return shown if len(shown) <= _LONGEST_LABEL else shown[: _LONGEST_LABEL - 1] + "…"


@contextmanager
def _styled() -> Iterator[list[warnings.WarningMessage]]:
    matplotlib = require_matplotlib()
    with _STYLING, matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        yield caught


class Plot:
    """A picture. `figure` is matplotlib's, for those who want to change it."""

    def __init__(self, size: tuple[float, float], paint: Callable[[Any], None]) -> None:
        with _styled():
            from matplotlib.figure import Figure

            self.figure: Any = Figure(size, layout="constrained")
            paint(self.figure)

    def _rendered(self, kind: str) -> bytes:
        stream = io.BytesIO()
        with _styled() as caught:
            self.figure.savefig(stream, format=kind, metadata=_NO_DATE.get(kind))
        if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
            logging.getLogger("lepage").warning(
                "matplotlib's font lacks some letters; an .svg picture uses the viewer's fonts"
            )
        return stream.getvalue()

    def save(self, path: PathLike) -> None:
        """Write SVG, PNG or PDF, as the name says."""
        write_whole(path, self._rendered(format_of(path)))

    def svg(self) -> str:
        return self._rendered("svg").decode()

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return "<Plot: save it, or show it in a notebook>"


def _best_sides(spots: Any, halves: Any, frame: Any, marks: Any) -> tuple[Any, Any]:
    """For boxes of these half sizes, the side of its spot where each covers least, and the shift.

    Each box in turn takes its best side given the others, for a few rounds.
    """
    sides, count = np.array(_SIDES), len(spots)
    shifts = sides * (halves[:, None] + np.where(sides.all(axis=1), 1.5, 4)[:, None])
    centres = np.concatenate([spots + shifts[:, 0], marks])
    sizes = np.concatenate([halves, np.full_like(marks, 2.5)])
    chosen = np.zeros(count, int)
    for box in np.tile(np.arange(count), _ROUNDS):
        near = (np.abs(centres - spots[box]) < sizes + 2 * halves[box] + 4).all(axis=1)
        near[box] = False
        tried = spots[box] + shifts[box]
        low, high = tried - halves[box], tried + halves[box]
        shared = np.minimum(high[:, None], centres[near] + sizes[near])
        shared -= np.maximum(low[:, None], centres[near] - sizes[near])
        outside = ((low < frame[0]) | (high > frame[1])).any(axis=1)
        covered = shared.clip(0).prod(axis=2).sum(axis=1) + outside * halves[box].prod()
        chosen[box] = covered.argmin()
        centres[box] = tried[chosen[box]]
    return sides[chosen], centres[:count] - spots


def label_points(
    axes: Any, points: Any, words: Sequence[str], colours: Sequence[str], avoid: Any = ()
) -> None:
    """Write each word beside its point, clear of the points to `avoid` if it can.

    Call it last: it needs the finished layout.
    """
    figure, words = axes.get_figure(), list(map(label, words))
    figure.draw_without_rendering()
    marks = axes.transData.transform(np.vstack([points, *avoid])) * 72 / figure.dpi
    frame = axes.get_window_extent().get_points() * 72 / figure.dpi
    halves = np.array([(0.29 * len(word), 0.55) for word in words]) * FONT_SIZE
    sides, shifts = _best_sides(marks[: len(points)], halves, frame, marks)
    for place, word in enumerate(words):
        axes.annotate(
            word,
            points[place],
            shifts[place] - (sides[place, 0] * halves[place, 0], 0),
            textcoords="offset points",
            ha=("center", "left", "right")[sides[place, 0]],
            va="center",
            fontsize=FONT_SIZE,
            color=colours[place],
            in_layout=False,
        )
