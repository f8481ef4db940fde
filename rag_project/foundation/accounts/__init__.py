"""API keys, and the first administrator."""
