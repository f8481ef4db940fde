"""The connection to Postgres, the embedded server, locks and bulk writes."""
