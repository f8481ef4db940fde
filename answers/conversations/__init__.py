"""Stored answers: writing them, following them, and reading them through today's permissions."""
