"""Checks any text against the documents, with the gate that answers go through."""
