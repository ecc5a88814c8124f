"""Models on disk, under the hash of their bank and of the code that derived them.

A file holds plain arrays, each with a checksum, so a damaged one is noticed and built again.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, get_args, get_origin, get_type_hints

import numpy as np

from lepage.cache import cached, entry_path
from lepage.syntax.chart.model import Model
from lepage.syntax.chart.steps import Names


def _arrays(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Names):
        yield name, np.frombuffer(json.dumps(value).encode(), np.uint8)
    elif isinstance(value, tuple):
        yield name, np.array(len(value))
        for place, part in enumerate(value):
            yield from _arrays(f"{name}.{place}", part)
    else:
        yield name, value


def _rebuilt(name: str, kind: Any, arrays: Any) -> Any:
    """The inverse of `_arrays`, led by the type hints."""
    if kind is Names:
        tags, chains, *rest = json.loads(arrays[name].tobytes())
        return Names(tags, list(map(tuple, chains)), *rest)
    if get_origin(kind) is tuple:
        places = range(int(arrays[name]))
        return tuple(_rebuilt(f"{name}.{place}", get_args(kind)[0], arrays) for place in places)
    if hasattr(kind, "_fields"):
        parts = enumerate(get_type_hints(kind).values())
        return kind(*(_rebuilt(f"{name}.{place}", part, arrays) for place, part in parts))
    return arrays[name]


def _read(path: Path) -> Model:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        model: Model = _rebuilt(path.stem, Model, arrays)
    return model


def cached_model(digests: tuple[str, ...], build: Callable[[], Model]) -> Model:
    """The model of the bank and vectors with these digests, from disk if it is there and sound."""
    code = Path(__file__).parent.glob("*.py")
    path = entry_path("models", ".npz", *digests, np.__version__, code=code)

    def write(model: Model, stream: BinaryIO) -> None:
        np.savez(stream, **dict(_arrays(path.stem, model)))

    return cached(path, build, _read, write)
