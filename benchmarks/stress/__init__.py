"""A running server under faults, crowds and imports."""
