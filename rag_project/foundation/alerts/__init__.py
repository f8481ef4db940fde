"""Tells the administrators that something needs them."""
