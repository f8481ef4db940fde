"""Folders, web sites and buckets that a collection follows."""
