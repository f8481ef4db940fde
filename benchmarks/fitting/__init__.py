"""Fits the weights of search and of the local drafter, on every other question of all the sets at once."""
