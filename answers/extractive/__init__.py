"""Answers without an LLM: finds the sentence or table cell that answers, or declines."""
