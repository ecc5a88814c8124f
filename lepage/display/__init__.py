"""Pictures of results for terminals, SVG and notebooks."""
