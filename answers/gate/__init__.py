"""Decides which claims may be shown. It is pure code, and nothing switches it off."""
