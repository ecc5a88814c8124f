"""Definition 1, its solution set, the ranked solver and tree equations."""
