"""The text of a document: its blocks, sentences and chunks."""
