"""The drafter that has an LLM write prose."""
