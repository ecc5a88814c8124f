"""An answer to an equation, with its kind."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Kind = Literal["exact", "proportional", "approximate"]
KINDS: tuple[Kind, ...] = ("exact", "proportional", "approximate")


class Distances(NamedTuple):
    """The six distances of `A : B :: C : D`, in the three pairs that Definition 1 equates."""

    ab: float
    cd: float
    ac: float
    bd: float
    bc: float
    ad: float

    @property
    def equalities(self) -> tuple[bool, bool, bool]:
        return self.ab == self.cd, self.ac == self.bd, self.bc == self.ad

    @property
    def hold(self) -> bool:
        return all(self.equalities)


@dataclass(frozen=True)
class Solution:
    """The missing term, in the type of the given ones.

    `exact`: the three equalities hold. `proportional`: the terms cut into pieces that swap or
    repeat, but an equality fails. `approximate`: neither; the nearest thing to a solution.

    Each of `pieces` holds aligned parts of A, B, C and D. Trees have none, nor has an answer that
    only Definition 1 found.
    """

    value: Any
    kind: Kind
    distances: Distances
    pieces: tuple[tuple[Any, ...], ...] = field(default=(), repr=False, compare=False)
