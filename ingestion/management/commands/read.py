from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from ingestion.blocks import as_markdown
from ingestion.children import Children
from ingestion.reading import Request, read
from rag_project.foundation.commands import FootnoteCommand
from rag_project.foundation.errors import NotFound


class Command(FootnoteCommand):
    help = "Prints, as Markdown, what Footnote reads in a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise NotFound(f"{file} is not a file.")
        reading = read(Request(file, file.name), Children(settings.CORES))
        for warning in reading.warnings:
            self.stderr.write(warning)
        self.stdout.write(as_markdown(reading.blocks))
