"""Word vectors: loading, the parallelogram, the bridge to strings, and probes."""
