"""Tries golden questions, and scores and compares the results."""
