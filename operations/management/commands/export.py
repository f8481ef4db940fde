from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from foundation.commands import FootnoteCommand
from operations.transfer import summary
from operations.transfer.exporting import export_to


class Command(FootnoteCommand):
    help = "Writes everything to one private file. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the zip file to write")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = export_to(file)
        self.stdout.write(f"Exported {summary.contents(manifest)} to {file}.")
        if flaws := summary.flaws(manifest):
            raise CommandError(flaws)
