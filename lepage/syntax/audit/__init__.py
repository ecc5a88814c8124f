"""The trees of a bank that disagree with the rest of it."""

from lepage.syntax.audit.suspects import Suspect, audit

__all__ = ["Suspect", "audit"]
