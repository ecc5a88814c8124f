"""What the command does to its own process. None of it is fit for a library to do."""

import gc
import io
import os
import re
import signal
import sys
from pathlib import Path
from typing import Any

_IMPORTERS = re.compile(r"numba|nltk(\..*)?")


class _WithoutExtras:
    """Keeps NLTK and numba from importing SciPy and scikit-learn, which takes most of a second.

    Both only offer extras with them, which no command uses, and get the error that they would get
    if neither were installed. Other importers are served.
    """

    def find_spec(self, name: str, *_: Any) -> None:
        if name.partition(".")[0] in ("scipy", "sklearn"):
            frame = sys._getframe(1)
            while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
                frame = frame.f_back
            if _IMPORTERS.fullmatch(str(frame.f_globals.get("__name__"))):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def prepare_process() -> None:
    if sys.getfilesystemencoding() == "ascii" and not "".join(sys.argv).isascii():
        # In such a locale, a word in an argument would not equal the same word in a file.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Python's own handlers would wait for a kernel to return, and complain of a closed pipe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Imports and batches make many objects and few cycles.
    gc.set_threshold(200_000)
    sys.meta_path.insert(0, _WithoutExtras())
    # A stream that the caller has closed, as with `<&-`, is None.
    for name, mode in (("stdin", "r"), ("stdout", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(raw := sys.stdout.buffer, io.RawIOBase):
            # Under PYTHONUNBUFFERED, a write that a full disk cuts short would pass unnoticed.
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), line_buffering=True)
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
