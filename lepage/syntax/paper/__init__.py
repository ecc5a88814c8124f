"""The paper's method: analogies between whole sentences, carried over to their trees."""

from lepage.syntax.paper.analyser import PaperAnalysis, analyse

__all__ = ["PaperAnalysis", "analyse"]
