"""Users' text made safe to show."""

import re

# Controls, line separators, overrides of direction, and what XML forbids. Joiners and marks of
# direction stay: Persian, Hindi and Hebrew are spelled with them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""The text with control characters spelled out: they would steer a terminal or break XML.

    >>> print(printable("a\x1b[2Jb\tc"))
    a\x1b[2Jb\tc
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
