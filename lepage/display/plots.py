"""Pictures of what the probes find."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from lepage.display.figures import COLOURS, FONT_SIZE, Plot, label, label_points
from lepage.errors import InputError, LimitError
from lepage.vectors.probes import Dendrogram, Laws, Offsets, RelativeNorms, WordMap

MAX_LEAVES = 1000
"""The most words in the picture of a dendrogram, which grows by a line for each."""

_GREY = "#777777"
_MARKERS = "osD^v"


def _bare(axes: Any) -> None:
    """Axes whose numbers mean nothing."""
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", "datalim")
    axes.spines[:].set_visible(False)
    axes.margins(0.1)


def _room_for(words: int) -> tuple[float, float]:
    width = float(np.clip(0.75 * words**0.5, 7, 40))
    return width, 0.75 * width


def _offsets(found: Offsets, figure: Any) -> None:
    axes = figure.subplots()
    arrow = {"arrowstyle": "-|>", "color": "#999999", "linewidth": 1, "shrinkA": 3, "shrinkB": 3}
    for start, end in found.points:
        axes.annotate("", end, start, arrowprops=arrow, zorder=1)
    for side in range(2):
        axes.scatter(*found.points[:, side].T, s=16, color=COLOURS[side])
    axes.set_title(
        f"Offsets of {len(found.pairs)} pairs: mean cosine {found.agreement:.2f} in the full space"
    )
    axes.set_xlabel(f"The first two principal components, {found.explained:.0%} of the variance")
    _bare(axes)
    places = dict(zip(np.ravel(found.pairs).tolist(), range(2 * len(found.pairs)), strict=True))
    points = found.points.reshape(-1, 2)[list(places.values())]
    shafts = np.linspace(found.points[:, 0], found.points[:, 1], 20)
    label_points(axes, points, list(places), [COLOURS[n % 2] for n in places.values()], shafts)


def _dendrogram(found: Dendrogram, figure: Any) -> None:
    from matplotlib.collections import LineCollection

    axes = figure.subplots()
    ends = [(0.0, float(place)) for place in range(len(found.words))]
    forks = []
    for left, right, distance, _ in found.linkage.tolist():
        upper, lower = ends[int(left)], ends[int(right)]
        forks.append([upper, (distance, upper[1]), (distance, lower[1]), lower])
        ends.append((distance, (upper[1] + lower[1]) / 2))
    axes.add_collection(LineCollection(forks, color=COLOURS[0], linewidth=1.2))
    axes.set_yticks(range(len(found.words)), map(label, found.words), fontsize=FONT_SIZE)
    axes.set(xlim=(0, 1.04 * max(ends[-1][0], 0.01)), ylim=(len(found.words) - 0.3, -0.7))
    axes.set_xlabel("Cosine distance, by average linkage")
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)


def _word_map(found: WordMap, figure: Any) -> None:
    axes, groups = figure.subplots(), np.array(found.groups)
    names = list(dict.fromkeys(found.groups))
    colour_of = {name: COLOURS[place % len(COLOURS)] for place, name in enumerate(names)}
    marks = [
        axes.scatter(
            *found.points[groups == name].T,
            s=16,
            color=colour_of[name],
            marker=_MARKERS[place % len(_MARKERS)],
        )
        for place, name in enumerate(names)
    ]
    if len(names) > 1:
        figure.legend(marks, list(map(label, names)), loc="outside right upper")
    axes.set_title(f"t-SNE of {len(groups):,} words: trustworthiness {found.trustworthiness:.2f}")
    axes.set_xlabel("Only nearness counts: the axes and the gaps between groups mean nothing")
    _bare(axes)
    label_points(axes, found.points, found.words, [colour_of[name] for name in found.groups])


def _relative_norms(found: RelativeNorms, figure: Any) -> None:
    assert found.fit is not None
    axes, fit = figure.subplots(), found.fit
    points = np.array([(share, found.differences[word]) for word, share in found.shares.items()])
    span = np.array([points[:, 0].min(), points[:, 0].max()])
    axes.axhline(0, color="#cccccc", linewidth=0.8, zorder=0)
    axes.plot(span, fit.intercept + fit.slope * span, color=COLOURS[1], alpha=0.5)
    axes.scatter(*points.T, s=14, color=COLOURS[0])
    axes.set_title(f"Vectors against shares for {fit.words} words: r = {fit.r:.2f}")
    axes.set(xlabel="Share", ylabel="Relative norm difference (above 0: nearer the first group)")
    axes.margins(0.08)
    label_points(axes, points, list(found.shares), ["#333333"] * len(points))


def _binned(causes: Any, change: Any) -> Any:
    """The means of both in ten bands of equal size."""
    bands = np.array_split(np.argsort(causes), 10)
    return np.array([(causes[band].mean(), change[band].mean()) for band in bands]).T


def _laws(found: Laws, figure: Any) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    fits = (("dated", found.observed, COLOURS[0]), ("shuffled control", found.control, _GREY))
    for column, (axes, cause) in enumerate(zip(panels, ("frequency", "polysemy"), strict=True), 1):
        for name, fit, colour in fits:
            other = (fit.polysemy, fit.frequency)[column - 1].value * fit.points[:, 3 - column]
            causes, change = fit.points[:, column], fit.points[:, 0] - other + other.mean()
            if fit is found.observed:
                axes.scatter(causes, change, 5, colour, alpha=0.25, linewidths=0, rasterized=True)
            slope = getattr(fit, cause).value
            axes.plot(*_binned(causes, change), "o-", color=colour, label=f"{name}: {slope:+.2f}")
        axes.set(xlabel=f"log {cause}", title=("Conformity", "Innovation")[column - 1])
        axes.legend(title="slope", loc="lower left", alignment="left", frameon=True)
    panels[0].set_ylabel("Standardised log change, less the other cause")


def plot(found: Offsets | Dendrogram | WordMap | RelativeNorms | Laws) -> Plot:
    """The picture of a probe's result. It needs matplotlib.

    >>> from lepage.vectors.probes import dendrogram
    >>> from lepage.vectors.space import Vectors
    >>> vectors = Vectors(["cat", "car", "dog"], [[9, 1], [0, 1], [8, 2]])
    >>> ">cat</text>" in plot(dendrogram(vectors, vectors.words)).svg()
    True
    """
    if isinstance(found, Offsets):
        return Plot(_room_for(4 * len(found.pairs)), partial(_offsets, found))
    if isinstance(found, Dendrogram):
        if len(found.words) > MAX_LEAVES:
            raise LimitError(
                f"the picture would have {len(found.words):,} lines, and the limit is "
                f"{MAX_LEAVES:,}; draw a map instead"
            )
        return Plot((6.5, 0.9 + 0.18 * len(found.words)), partial(_dendrogram, found))
    if isinstance(found, WordMap):
        return Plot(_room_for(2 * len(found.words)), partial(_word_map, found))
    if isinstance(found, RelativeNorms):
        if found.fit is None:
            raise InputError("this picture sets the differences against shares; give --shares")
        return Plot(_room_for(3 * len(found.shares)), partial(_relative_norms, found))
    if isinstance(found, Laws):
        return Plot((9, 4.2), partial(_laws, found))
    raise InputError(f"there is no picture of {type(found).__name__}")
