"""Finds documents that look alike. Nothing here merges or hides one: an editor decides."""
