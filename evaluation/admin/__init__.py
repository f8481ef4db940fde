"""Staff see here only the collections that they can edit."""

from evaluation.admin import questions, runs, schedules

__all__ = ["questions", "runs", "schedules"]
