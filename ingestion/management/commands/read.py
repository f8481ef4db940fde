from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from foundation.commands import FootnoteCommand
from foundation.errors import NotFound
from ingestion.pipeline.reading import Request, read
from ingestion.sandbox.pool import Children
from ingestion.text.blocks import as_markdown


class Command(FootnoteCommand):
    help = "Prints, as Markdown, what Footnote reads in a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the file to read")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise NotFound(f"{file} is not a file.")
        reading = read(Request(file, file.name), Children(settings.CORES))
        for warning in reading.warnings:
            self.stderr.write(warning)
        self.stdout.write(as_markdown(reading.blocks))
