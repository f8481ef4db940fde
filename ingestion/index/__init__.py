"""What search reads: terms, postings and vectors."""
