"""Installing NLTK's Penn Treebank sample, whose licence forbids shipping it."""

from http.client import HTTPException

from lepage.errors import LepageError

PENN_TERMS = (
    "NLTK's sample of the Penn Treebank is copyright 1995 Linguistic Data Consortium. "
    "It is offered under fair use, for non-commercial use only."
)


def fetch_penn(index: str | None = None) -> str:
    """Have NLTK download the sample into its data folder, which it checks against its index.

    Returns the licence that the index states. `index` is the URL of a mirror.
    """
    from nltk.downloader import Downloader, ErrorMessage

    try:
        downloader = Downloader(server_index_url=index)
        package = downloader.info("treebank")
        for message in downloader.incr_download(package):
            if isinstance(message, ErrorMessage):
                raise OSError(message.message)
    except (OSError, ValueError, SyntaxError, KeyError, HTTPException) as error:
        raise LepageError(
            f"NLTK could not fetch the Penn sample: {error}. Without a network, put NLTK's "
            "treebank.zip in the folder nltk_data/corpora of your home folder"
        ) from None
    return str(package.license)
