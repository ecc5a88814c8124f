"""One script for each published table. Run as `python -m experiments.NAME`."""
