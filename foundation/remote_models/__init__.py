"""Embedders and rerankers on a server."""
