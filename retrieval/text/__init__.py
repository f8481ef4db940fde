"""A passage as the stretches, lines and places that the reranker reads and answers quote."""
