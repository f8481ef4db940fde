"""Sums in Postgres that every process adds to. They name no person, collection or text."""
