"""Turns a published model into a fast graph. It imports torch, so it runs as a process of its own."""
