"""What the commands of `lepage vectors` share: their options, lists and reports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lepage.cli.options import encoding_option, json_option
from lepage.cli.output import notice, print_json, print_rows
from lepage.cli.spaces import exact_case_option, limit_option, load_vectors, vectors_option
from lepage.errors import InputError

if TYPE_CHECKING:
    from lepage.vectors.space import Vectors

_VECTOR_SUFFIXES = (".bin", ".vec", ".txt")


def _is_typed(argument: str, sign: str) -> bool:
    return sign in argument and not os.path.lexists(argument)


def _parts(argument: str, sign: str) -> list[str]:
    return [part.strip() for part in argument.split(sign) if part.strip()]


def words_of(argument: str, encoding: str) -> Sequence[str]:
    """A LIST: a file, or words with commas between them."""
    from lepage.vectors.probes import read_words

    if _is_typed(argument, ","):
        return _parts(argument, ",")
    if argument.isalpha() and not os.path.lexists(argument):
        raise InputError(f"there is no file {argument}; for the one word, write {argument},")
    return read_words(argument, encoding)


def name_of_list(argument: str) -> str:
    if _is_typed(argument, ","):
        return "".join(_parts(argument, ",")[:1]) + ", …"
    return Path(argument).stem


@dataclass(frozen=True)
class Probing:
    """The options of a command that probes one space."""

    source: str
    limit: int | None
    exact_case: bool
    encoding: str
    as_json: bool

    @cached_property
    def vectors(self) -> Vectors:
        return load_vectors(self.source, self.encoding, self.limit)

    def words(self, argument: str) -> Sequence[str]:
        return words_of(argument, self.encoding)

    def pairs(self, argument: str) -> Sequence[Sequence[str]]:
        """PAIRS: a file, or a:b,c:d."""
        from lepage.vectors.probes import read_pairs

        if _is_typed(argument, ":") and not os.path.isabs(argument):  # noqa: PTH117
            return [_parts(pair, ":") for pair in _parts(argument, ",")]
        return read_pairs(argument, self.encoding)


def probing(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `Probing`, and pass them on as the first argument."""

    @wraps(function)
    def run(
        vectors: str, limit: int | None, exact_case: bool, encoding: str, as_json: bool, **rest: Any
    ) -> None:
        function(Probing(vectors, limit, exact_case, encoding, as_json), **rest)

    for option in (json_option, encoding_option, exact_case_option, limit_option, vectors_option):
        run = option(run)
    return run


def _picture(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    """Refuse before the work is done, not after."""
    if name is not None:
        from lepage.display.figures import format_of, require_matplotlib

        format_of(name)
        require_matplotlib()
    return name


picture_option = click.option(
    "--picture", metavar="FILE", callback=_picture, help="Draw it as .svg, .png or .pdf."
)

output_option = click.option(
    "--output",
    "-o",
    metavar="FILE",
    required=True,
    help="Where the vectors go: .bin is binary, .vec or .txt is text, and .gz compresses.",
)

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seeds the random draws."
)


def check_output(name: str, inputs: Iterable[str | None]) -> None:
    """A slip must not put vectors in the place of a corpus or a list."""
    from lepage.vectors.sources import Source, open_source

    if not name.lower().removesuffix(".gz").endswith(_VECTOR_SUFFIXES):
        raise InputError(f"a file of vectors is named .bin, .vec or .txt, unlike {name}")
    target = Path(os.path.realpath(name))
    if any(target.is_relative_to(os.path.realpath(source)) for source in inputs if source):
        raise InputError(f"{name} is among the inputs; write the vectors elsewhere")
    text = name.lower().removesuffix(".gz").endswith(".txt")
    if text and os.path.isfile(target):  # noqa: PTH113 (never raises)
        with open_source(Source(str(target))) as stream:
            if not re.fullmatch(rb"(\d+ \d+\r?\n)?", stream.readline(100)):
                raise InputError(f"{name} holds other text; delete it, or choose another name")
    if not os.path.isdir(target.parent):  # noqa: PTH112 (never raises)
        raise InputError(f"cannot write {name}: there is no such folder")


def draw(found: Any, picture: str | None) -> None:
    if picture is not None:
        from lepage.display.plots import plot

        plot(found).save(picture)


def _plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields}


def described(found: Any) -> dict[str, Any]:
    """A result as JSON holds it."""
    return asdict(found, dict_factory=_plain)


def notice_missing(missing: Sequence[str], place: str = "") -> None:
    from lepage.vectors.probes.lookup import some

    if missing:
        notice(f"{place}left out, for lack of a vector: {some(missing)}")


def report(
    as_json: bool,
    found: Any,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    summary: str = "",
) -> None:
    """Print the rows, with numbers to three places, and then the summary as a notice; or JSON."""
    if as_json:
        print_json(found if isinstance(found, dict | list) else described(found))
        return
    notice_missing(getattr(found, "missing", ()))
    print_rows(header, ([f"{c:z.3f}" if isinstance(c, float) else c for c in row] for row in rows))
    if summary:
        notice(summary)


def report_each(
    as_json: bool,
    named: Sequence[tuple[str, Any]],
    header: Sequence[str],
    row: Callable[[Any], Any],
) -> None:
    """A row, or a line of JSON, for each of several tests."""
    for name, found in named:
        if as_json:
            print_json({"name": name} | described(found))
        else:
            notice_missing(found.missing, f"{name}: " * (len(named) > 1))
    if not as_json:
        report(False, None, ["test", *header], ([name, *row(found)] for name, found in named))


def report_saved(as_json: bool, vectors: Vectors, output: str, **more: int) -> None:
    vectors.save(output)
    saved = {"file": output, "words": len(vectors), "dimensions": vectors.dimension, **more}
    report(as_json, saved, list(saved), [list(saved.values())])
