"""The search page, and the controls that it shares with the ask page."""
