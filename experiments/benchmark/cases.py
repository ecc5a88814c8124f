"""What a case of the benchmark is, and the list of them all."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from experiments.benchmark.inputs import Inputs

AREAS = ("words", "trees", "morphology", "vectors", "probes")

Work = Callable[..., object]


class Peer(NamedTuple):
    """Another tool's way to do it. `make` runs after our own timing, and may lack a module."""

    name: str
    make: Callable[[], Work]


class Trial(NamedTuple):
    """A function and the arguments of one or more calls; or a command's arguments."""

    label: str
    work: Work | Sequence[object]
    calls: Sequence[Sequence[Any]] = ((),)
    peer: Peer | None = None


class Case(NamedTuple):
    """`names` are the public names that it times; a command's starts with `lepage `."""

    area: str
    names: tuple[str, ...]
    prepare: Callable[[Inputs], Trial]

    @property
    def is_command(self) -> bool:
        return self.names[0].startswith("lepage ")


_CASES: list[Case] = []


def case(*names: str) -> Callable[[Callable[[Inputs], Trial]], None]:
    def register(prepare: Callable[[Inputs], Trial]) -> None:
        _CASES.append(Case(prepare.__module__.rpartition(".")[2], names, prepare))

    return register


def all_cases() -> list[Case]:
    for area in AREAS:
        import_module(f"experiments.benchmark.{area}")
    return sorted(_CASES, key=lambda found: AREAS.index(found.area))


def peer(name: str, module: str, make: Callable[[Any], Work]) -> Peer:
    """A peer that is made from its imported module."""
    return Peer(name, lambda: make(import_module(module)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
