"""The kinds of place that a source can be. Each lists its files and fetches them."""
