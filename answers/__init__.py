"""Passages in, checked answer out."""
