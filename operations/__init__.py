"""Keeps the corpus whole and shows its state: failures, checks, rebuilds, export and import."""
