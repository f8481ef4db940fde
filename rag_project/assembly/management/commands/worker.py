from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rag_project.assembly.worker import run_worker
from rag_project.foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Runs a worker, which reads files and computes vectors."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--heartbeat-file",
            type=Path,
            help="touched every few seconds while all is well, for a health check",
        )

    def handle(self, *args: Any, heartbeat_file: Path | None, **options: Any) -> None:
        run_worker(heartbeat_file)
