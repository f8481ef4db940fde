"""How often an API key may call. The count is in Postgres, so it holds across processes."""
