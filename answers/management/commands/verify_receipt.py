from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.users import command_user
from answers.conversations.receipts import faults_in, parse_receipt
from answers.errors import InvalidReceipt
from foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Checks that each quote on an answer's receipt still stands in a stored file with that checksum."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("receipt", type=Path, help="the receipt's file")
        parser.add_argument("--owner", help="look only in what this user may read")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            receipt = parse_receipt(options["receipt"].read_bytes())
        except OSError as error:
            raise InvalidReceipt(f"{options['receipt']} cannot be read: {error.strerror}.") from error
        if not receipt.citations:
            raise InvalidReceipt("This receipt has no quote to check.")
        faults = faults_in(command_user(options["owner"]), receipt)
        for citation in receipt.citations:
            verdict = f"FAILED: {faults[citation.number]}" if citation.number in faults else "holds"
            self.stdout.write(f"[{citation.number}] {citation.document}: {verdict}")
        if faults:
            raise CommandError(f"{len(faults)} of {len(receipt.citations)} quotes failed the check.")
