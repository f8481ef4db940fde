"""Brings a collection in step with what a source lists."""
