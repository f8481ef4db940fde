"""Drafters take a question with its passages, and yield sentences. They store nothing and check nothing."""
