"""One answer from form and meaning: candidates from both sides, and a small learned ranker."""
