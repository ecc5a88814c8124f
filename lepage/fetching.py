"""Installing the NLTK packages that we may not ship: the Penn sample and the word2vec sample."""

from http.client import HTTPException
from typing import NamedTuple

from lepage.errors import LepageError


class Package(NamedTuple):
    """What NLTK calls a package and where it puts it; what we call it, and its terms."""

    name: str
    folder: str
    title: str
    terms: str


PACKAGES = {
    "penn": Package(
        "treebank",
        "corpora",
        "the Penn sample",
        "NLTK's sample of the Penn Treebank is copyright 1995 Linguistic Data Consortium. "
        "It is offered under fair use, for non-commercial use only.",
    ),
    "word2vec": Package(
        "word2vec_sample",
        "models",
        "the word2vec sample",
        "NLTK's word2vec sample (about 50 MB) is a part of the Google News vectors of Mikolov "
        "et al. (2013). It comes with no terms of its own.",
    ),
}


def fetch(package: Package, index: str | None = None) -> str:
    """Have NLTK download a package into its data folder, which it checks against its index.

    Returns the licence that the index states. `index` is the URL of a mirror.
    """
    from nltk.downloader import Downloader, ErrorMessage

    try:
        downloader = Downloader(server_index_url=index)
        listed = downloader.info(package.name)
        for message in downloader.incr_download(listed):
            if isinstance(message, ErrorMessage):
                raise OSError(message.message)
    except (OSError, ValueError, SyntaxError, KeyError, HTTPException) as error:
        raise LepageError(
            f"NLTK could not fetch {package.title}: {error}. Without a network, put NLTK's "
            f"{package.name}.zip in the folder nltk_data/{package.folder} of your home folder"
        ) from None
    return str(listed.license)
