from argparse import ArgumentParser
from typing import Any

from accounts.keys import issue_key
from accounts.models import ApiKey
from accounts.users import ensure_user
from foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Creates the user if needed and prints a new API key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", help="the username")
        parser.add_argument("--admin", action="store_true", help="make the user an administrator")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_key(ApiKey(user=ensure_user(options["user"], options["admin"]))))
