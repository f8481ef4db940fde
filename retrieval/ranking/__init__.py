"""Finds passages and orders them."""
