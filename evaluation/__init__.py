"""Golden questions in, scores out."""
