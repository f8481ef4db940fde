from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from foundation.commands import FootnoteCommand
from foundation.inference import idling
from foundation.jobs.worker import run_worker
from ingestion.index import backfill
from ingestion.pipeline import ingesting
from operations.dead_letters import runner
from operations.rebuilds import changes


class Command(FootnoteCommand):
    help = "Runs a worker, which reads files and computes vectors."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--heartbeat-file",
            type=Path,
            help="touched every few seconds while all is well, for a health check",
        )

    def handle(self, *args: Any, heartbeat_file: Path | None, **options: Any) -> None:
        run_worker(runner, _prepare, heartbeat_file)


def _prepare() -> None:
    backfill.resume()
    changes.follow_settings()
    connection.close()
    ingesting.warm_up()
    idling.when_idle(idling.unload)
