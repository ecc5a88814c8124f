"""Where treebanks live: files, folders, the Penn sample and the starter bank."""

from __future__ import annotations

import logging
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from lepage.errors import InputError
from lepage.files import PathLike, name_of, open_text, read_text

PENN, STARTER = "penn", "starter"
FETCH_HINT = "`lepage fetch penn` installs the Penn Treebank sample"

_TREE_SUFFIXES = frozenset({".mrg", ".prd", ".psd", ".ptb", ".penn", ".tree", ".trees"})
_NEVER_TREES = re.compile(r"(?i)^(readme|licen[cs]e|copying)|(~|\.(md|bak|orig|py|sh|json))$")
_OPENS_A_TREE = re.compile(rb"(?m)(?:^[ \x80-\xff]*|\t)\(\s*[^\s()]*\s*\(")


def penn_location() -> Path | None:
    """The folder or zip file of NLTK's Penn sample, if it is installed."""
    import nltk.data

    for root in nltk.data.path:
        corpora = Path(root) / "corpora"
        if any((corpora / "treebank" / "combined").glob("*.mrg")):
            return corpora / "treebank" / "combined"
        if (corpora / "treebank.zip").is_file():
            return corpora / "treebank.zip"
    return None


def starter_location() -> Path:
    """The starter bank: inside the installed package, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    shipped = package / "starter" / "starter.mrg"
    return shipped if shipped.is_file() else package.parent / "treebank" / "starter.mrg"


def default_source() -> str:
    """The bank to use when none is named, with a notice that says which."""
    logger = logging.getLogger("lepage")
    if penn_location():
        logger.info("using the penn bank, from `lepage fetch penn`; --bank chooses another")
        return PENN
    logger.info("using the small starter bank; %s, and --bank chooses another", FETCH_HINT)
    return STARTER


def is_tree_text(source: object) -> bool:
    """Whether a source is itself bracket text, not the name of a file."""
    return (
        isinstance(source, str)
        and (source.lstrip().startswith("(") or "\t(" in source)
        and not os.path.exists(source)  # noqa: PTH110 (Path.exists raises on long names)
    )


def texts_of(source: PathLike, encoding: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file of a source, in order."""
    if source == PENN:
        yield from _penn_texts()
    elif is_tree_text(source):
        yield "the text", str(source)
    elif source == STARTER:
        yield STARTER, read_text(starter_location())
    elif source != "-" and source != "" and os.path.isdir(source):  # noqa: PTH112 (never raises)
        for path in _tree_files(Path(source)):
            yield str(path), read_text(path, encoding)
    else:
        yield name_of(source), read_text(source, encoding)


def _penn_texts() -> Iterator[tuple[str, str]]:
    location = penn_location()
    if location is None:
        raise InputError(f"the penn bank is not installed; {FETCH_HINT}")
    if location.is_dir():
        yield from ((path.name, read_text(path)) for path in sorted(location.glob("*.mrg")))
        return
    try:
        with zipfile.ZipFile(location) as archive:
            for member in sorted(archive.namelist()):
                if member.endswith(".mrg"):
                    yield member.rpartition("/")[2], archive.read(member).decode()
    except (OSError, UnicodeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {location}: {error}; {FETCH_HINT} afresh") from None


def _in_number_order(path: Path) -> list[str]:
    """A key that puts 2.mrg before 10.mrg."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _tree_files(folder: Path) -> list[Path]:
    """The files below a folder that are named like tree files or begin like them."""
    files = sorted(
        (
            path
            for path in folder.rglob("*")
            if path.is_file()
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
            and not _NEVER_TREES.search(path.name)
        ),
        key=_in_number_order,
    )
    # The Penn Treebank has each text twice: with tags in .mrg, and without in .prd.
    merged = {path.stem for path in files if path.suffix.lower() == ".mrg"}
    holds_trees = {
        path: not (path.suffix.lower() == ".prd" and path.stem in merged)
        and (path.suffix.lower() in _TREE_SUFFIXES or _begins_with_trees(path))
        for path in files
    }
    if skipped := [path.name for path in files if not holds_trees[path]]:
        more = f" and {len(skipped) - 3} more" if len(skipped) > 3 else ""
        logging.getLogger("lepage").info(
            "%s: not read as trees: %s%s", folder, ", ".join(skipped[:3]), more
        )
    return [path for path in files if holds_trees[path]]


def _begins_with_trees(path: Path) -> bool:
    # On bytes, so that a tree file in another encoding gets a message instead of being skipped.
    with open_text(path) as stream:
        start = stream.buffer.read(16_384)
    return bool(_OPENS_A_TREE.search(start.replace(b"\0", b"")))
