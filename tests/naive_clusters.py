"""Clusters and grids by brute force, straight from their definitions."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, permutations

from rapidfuzz.distance import Indel, Levenshtein

indel, levenshtein = cache(Indel.distance), cache(Levenshtein.distance)


def difference(a, b):
    counts = Counter(b)
    counts.subtract(a)
    return frozenset((symbol, count) for symbol, count in counts.items() if count)


def analogous(first, second, exact=False, counts=True):
    (a, b), (c, d) = first, second
    far = levenshtein if exact else indel
    return (
        first != second
        and (a, b) != (d, c)
        and (not counts or difference(a, b) == difference(c, d))
        and far(a, b) == far(c, d)
        and far(a, c) == far(b, d)
        and (not exact or far(b, c) == far(a, d))
    )


def canonical(ratios):
    """In order, and turned so that the first ratio has its shorter, or lesser, term in front."""
    ratios = sorted(ratios, key=sorted)
    a, b = ratios[0]
    return tuple(ratios if (len(a), a) < (len(b), b) else [(b, a) for a, b in ratios])


def maximal_cliques(links, chosen=(), fitting=None, tried=frozenset()):
    fitting = set(links) if fitting is None else fitting
    if not fitting and not tried:
        yield chosen
    # A maximal clique cannot lie wholly among the neighbours of one ratio.
    for ratio in fitting - links[min(fitting)] if fitting else ():
        yield from maximal_cliques(
            links, (*chosen, ratio), fitting & links[ratio], tried & links[ratio]
        )
        fitting, tried = fitting - {ratio}, tried | {ratio}


def cover(links):
    ranked = sorted(links, key=lambda ratio: (-len(links[ratio]), sorted(ratio), ratio))
    left = [ratio for ratio in ranked if links[ratio]]
    while left:
        chosen = []
        for ratio in left + ranked:
            if all(other in links[ratio] for other in chosen):
                chosen.append(ratio)
        yield chosen
        left = [ratio for ratio in left if ratio not in chosen and ratio[::-1] not in chosen]


def clusters(words, exact=False, counts=True, small_family=16):
    families = defaultdict(list)
    for a, b in permutations(set(words), 2):
        far = levenshtein if exact else indel
        families[difference(a, b) if counts else None, far(a, b)].append((a, b))
    found = set()
    for family in families.values():
        links = {r: {s for s in family if analogous(r, s, exact, counts)} for r in family}
        cliques = maximal_cliques(links) if len(family) <= small_family else cover(links)
        found |= {canonical(clique) for clique in cliques if len(clique) > 1}
    return sorted(found, key=lambda cluster: (-len(cluster), cluster))


def rectangles(rows):
    for upper, lower in combinations(rows, 2):
        for i, j in combinations(range(len(upper)), 2):
            if None not in (upper[i], upper[j], lower[i], lower[j]):
                yield (upper[i], upper[j]), (lower[i], lower[j])
