"""Shows a document, opened at a quote."""
