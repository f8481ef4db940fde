"""Made-up corpora of any size, and what they cost."""
