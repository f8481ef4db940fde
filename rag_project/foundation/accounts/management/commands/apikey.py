from argparse import ArgumentParser
from typing import Any

from rag_project.foundation.accounts.keys import issue_key
from rag_project.foundation.accounts.models import ApiKey
from rag_project.foundation.accounts.users import ensure_user
from rag_project.foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Creates the user if needed and prints a new API key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--admin", action="store_true", help="make the user an administrator")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_key(ApiKey(user=ensure_user(options["user"], options["admin"]))))
