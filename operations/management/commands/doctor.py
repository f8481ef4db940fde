from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from foundation.commands import FootnoteCommand
from operations.doctor import examine


class Command(FootnoteCommand):
    help = "Checks the set-up and the stored data, and names the remedy for each fault."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--repair", action="store_true", help="repair what can be derived")
        parser.add_argument(
            "--trust-database",
            action="store_true",
            help="with --repair, remove unknown originals even if they may be another database's",
        )

    def handle(self, *args: Any, repair: bool, trust_database: bool, **options: Any) -> None:
        faults = 0
        for finding in examine(repair, trust_database):
            faults += finding.is_fault
            self.stdout.write(f"{finding.state:<9}{finding.check:<13}{finding.message}")
            if finding.remedy:
                self.stdout.write(f"{'':<22}{finding.remedy}")
        if faults:
            raise CommandError(f"Faults found: {faults}.")
