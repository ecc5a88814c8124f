"""Numba's cache of compiled kernels, made safe to upgrade over, to break and to lose."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"^from lepage\.([\w.]+) import (\w*)", re.MULTILINE)


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module and of all that it imports from this package."""
    modules = [module]
    for known in modules:
        for match in _IMPORT.finditer(_source(known)):
            home, name = match[1].decode(), match[2].decode()
            modules += [new for new in (home, f"{home}.{name}") if new not in modules]
    return hashlib.sha256(b"".join(map(_source, modules))).hexdigest()


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba watches only a kernel's own file, though kernels from other files are built into it."""

    def __init__(self, function: Any, lean: bool) -> None:
        super().__init__(function)
        self._module = function.__module__.removeprefix("lepage.")
        self._lean = lean

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return *super()._index_key(signature, codegen), _fingerprint(self._module)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if not self._lean:
                return super().load_overload(signature, context)
            # Numba would first import its whole library, which takes as long as `import numba`
            # and which a lean kernel does not call.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
