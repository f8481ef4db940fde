"""Changes the embedder or the chunking of a collection while it keeps answering."""
