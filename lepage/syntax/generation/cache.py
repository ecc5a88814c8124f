"""Fitted votes on disk, as plain arrays with checksums."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lepage.cache import cached, entry_path
from lepage.syntax.chart import words
from lepage.syntax.generation.votes import Fit


def _read(path: Path) -> Fit:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return tuple(arrays.values())


def cached_fit(digest: str, tag: str, is_gap: bool, build: Callable[[], Fit]) -> Fit:
    """The votes for a tag of the bank with this digest, from disk if they are there and sound."""
    code = [*Path(__file__).parent.glob("*.py"), Path(words.__file__)]
    # Another Python may hash tuples in another way.
    path = entry_path("votes", ".npz", digest, tag, is_gap, sys.version, np.__version__, code=code)
    return cached(path, build, _read, lambda arrays, stream: np.savez(stream, *arrays))
