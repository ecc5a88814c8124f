"""Models on disk, under the hash of their bank and of the code that derived them.

A file holds plain arrays, each with a checksum, so a damaged one is noticed and built again.
"""

from __future__ import annotations

import hashlib
import io
import json
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import platformdirs

from lepage.errors import LepageError
from lepage.files import write_whole
from lepage.syntax.chart.model import Model
from lepage.syntax.chart.steps import Names

MOST_BYTES = 1 << 30
"""Past this, the models that were used longest ago are deleted."""

_ABANDONED = 3600
"""The age in seconds at which a partly written file has no writer any more."""


def cache_folder() -> Path:
    """Where models go: under LEPAGE_CACHE if that is set, or else the user's cache folder."""
    return Path(os.environ.get("LEPAGE_CACHE") or platformdirs.user_cache_dir("lepage")) / "models"


def _key(digest: str) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(f"{digest} {np.__version__}".encode() + sources).hexdigest()[:32]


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
        tags, chains, top = json.loads(arrays[name].tobytes())
        return Names(tags, list(map(tuple, chains)), top)
    if get_origin(kind) is tuple:
        places = range(int(arrays[name]))
        return tuple(_rebuilt(f"{name}.{place}", get_args(kind)[0], arrays) for place in places)
    if hasattr(kind, "_fields"):
        parts = enumerate(get_type_hints(kind).values())
        return kind(*(_rebuilt(f"{name}.{place}", part, arrays) for place, part in parts))
    return arrays[name]


def _read(path: Path) -> Model | None:
    # A damaged archive can fail in many ways, and the remedy is always the same.
    with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        model: Model = _rebuilt(path.stem, Model, arrays)
        with suppress(OSError):
            path.touch()
        return model
    return None


def _write(path: Path, model: Model) -> None:
    archive = io.BytesIO()
    np.savez(archive, **dict(_arrays(path.stem, model)))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, archive.getvalue())
    except (OSError, LepageError):
        logging.getLogger("lepage").warning(
            "cannot write the cache in %s; set LEPAGE_CACHE to another folder", path.parent
        )


def _trim(newest: Path) -> None:
    with suppress(OSError):  # Another process may be trimming too.
        room = MOST_BYTES
        for path in sorted(
            newest.parent.glob("?" * len(newest.stem) + ".npz"), key=lambda p: -p.stat().st_mtime
        ):
            room -= path.stat().st_size
            if room < 0 and path != newest:
                path.unlink()
        for path in newest.parent.glob(".*.npz.*.part"):
            if path.stat().st_mtime < time.time() - _ABANDONED:
                path.unlink()


def cached(digest: str, build: Callable[[], Model]) -> Model:
    """The model of the bank with this digest, from disk if it is there and sound."""
    path = cache_folder() / f"{_key(digest)}.npz"
    model = _read(path)
    if model is None:
        model = build()
        _write(path, model)
        _trim(path)
    return model
