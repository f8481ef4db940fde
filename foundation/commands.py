"""The base of Footnote's commands."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from foundation.errors import FootnoteError


class FootnoteCommand(BaseCommand):
    """Reports an expected failure as one line on standard error, with exit status 1."""

    # The checks import every view, which costs a short command most of its time. The tests run them.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except FootnoteError as error:
            raise CommandError(f"{error.message} ({error.code})") from error
