"""The `lepage` command: thin wrappers over the library."""
