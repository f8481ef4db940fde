from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from foundation import jobs
from foundation.commands import FootnoteCommand
from operations.transfer import summary
from operations.transfer.importing import import_from


class Command(FootnoteCommand):
    help = "Fills an empty installation from a file that export made."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the export")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = import_from(file)
        self.stdout.write(f"Imported {summary.contents(manifest)}.")
        if jobs.waiting(jobs.READING, jobs.EMBEDDING).exists():
            self.stdout.write("Some documents were in progress. The server finishes them when it runs.")
        if flaws := summary.flaws(manifest):
            self.stderr.write(flaws)
