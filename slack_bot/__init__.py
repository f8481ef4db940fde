"""Answers questions in Slack."""
