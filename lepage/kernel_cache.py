"""Compiled kernels on disk, safe to upgrade over, to share, to damage and to lose.

Numba's own cache watches only a kernel's file, though kernels from other files are built into it.
It also writes an index before the code that it points to, so after a killed run, a full disk or a
race, a key can lead to the wrong code. Here each kernel is one file that holds its own key and a
checksum.
"""

import hashlib
import logging
import pickle
import re
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from lepage.errors import LepageError
from lepage.files import write_whole

_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"\nfrom lepage\.([\w.]+) import (\w*)")
_CHECKSUM = hashlib.sha256().digest_size


@cache
def _read(path: str) -> tuple[bytes, list[str]]:
    """The hash of a source file, and the files of this package that it may import."""
    try:
        source = Path(path).read_bytes()
    except OSError:
        return b"", []
    if path == str(_ROOT / "compiled.py"):  # its options go into kernels, its imports do not
        return hashlib.sha256(source).digest(), []
    imports = [(home.decode(), name.decode()) for home, name in _IMPORT.findall(source)]
    modules = [module for home, name in imports for module in (home, f"{home}.{name}")]
    return hashlib.sha256(source).digest(), [
        f"{_ROOT.joinpath(*module.split('.'))}.py" for module in modules
    ]


@cache
def _fingerprint(path: str) -> str:
    """A hash of a source file and of all that it imports from this package."""
    paths = [path]
    for known in paths:
        paths += [new for new in dict.fromkeys(_read(known)[1]) if new not in paths]
    return hashlib.sha256(b"".join(_read(path)[0] for path in paths)).hexdigest()[:12]


@cache
def _warn_once() -> None:
    logging.getLogger("lepage").warning(
        "cannot keep the compiled code, so each run compiles; set NUMBA_CACHE_DIR to a folder "
        "with room"
    )


class KernelCache(NullCache):  # type: ignore[misc]
    """The files of one kernel, in the folder that numba would choose."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"
        # Taken now: by the first call, an upgrade may have replaced the source.
        self._source = _fingerprint(function.__code__.co_filename)

    @cached_property
    def _numba(self) -> Any:
        return CompileResultCacheImpl(self._function)

    def _path(self, signature: Any, codegen: Any) -> Path:
        checked = bool(numba.config.BOUNDSCHECK)
        python = self._numba.filename_base.rpartition(".")[2]
        key = repr((signature, codegen.magic_tuple(), numba.__version__, python, checked))
        name = f"{self._name}-{self._source}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.nbk"
        return Path(self._numba.locator.get_cache_path(), name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._path(signature, context.codegen()).read_bytes()
        except (OSError, RuntimeError):  # RuntimeError: no folder can be written to
            return None
        checksum, payload = content[:_CHECKSUM], content[_CHECKSUM:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        # Numba would first import its whole library and SciPy's BLAS, which takes longer than
        # `import numba`. Finished code links only to the runtime and to the secret of `hash`.
        rtsys.initialize(context)
        if b"_numba_hashsecret" in payload:
            import_module("numba.cpython.hashing")
        with suppress(Exception):  # whatever fails, compiling is the remedy
            stored, compiled = pickle.loads(payload)
            if stored == signature:
                return self._numba.rebuild(context, compiled)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            if not self._numba.check_cachable(compiled):
                return
            path = self._path(signature, compiled.codegen)
            payload = dumps((signature, self._numba.reduce(compiled)))
            write_whole(path, hashlib.sha256(payload).digest() + payload)
            for other in path.parent.glob(f"{self._name}-*.nbk"):
                if f"-{self._source}-" not in other.name:
                    other.unlink(missing_ok=True)
        except (OSError, RuntimeError, LepageError):
            _warn_once()
