"""Times every public function and command: `python -m experiments.benchmark`."""
