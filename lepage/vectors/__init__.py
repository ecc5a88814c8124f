"""Word vectors: loading, the parallelogram, the bridge to strings, and probes."""

import lazy_loader  # type: ignore[import-untyped]

# So that `lepage.probes` finds the subpackage without importing it for everybody.
__getattr__, __dir__, _ = lazy_loader.attach(__name__, ["probes"])
