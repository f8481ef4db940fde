"""Spaces of Confluence, Cloud or Data Center."""
