"""The drafter that uses an LLM."""
