"""Requests and replies. Import these late: the SDK takes a second to load."""
