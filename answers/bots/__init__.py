"""Other protocols than the REST API, as thin adapters over the same functions."""
