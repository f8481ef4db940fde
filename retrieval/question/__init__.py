"""What a question asks, and its other wordings."""
