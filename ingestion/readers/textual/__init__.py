"""Formats that are text underneath: plain text, data, markup and books."""
