"""Formal analogy on words, sentences and trees.

>>> import lepage
>>> lepage.solve("setzen", "setzte", "lachen")[0].value
'lachte'
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, because numba and NLTK
# are slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
