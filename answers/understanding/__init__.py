"""Reads a question once, with the turns before it, and searches for it."""
