"""Whole tables with typed values, whatever the chunks are, and the SQL engine that reads them."""
