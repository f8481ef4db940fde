from typing import Any

from rag_project.assembly.worker import run_worker
from rag_project.foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Runs a worker, which reads files and computes vectors."

    def handle(self, *args: Any, **options: Any) -> None:
        run_worker()
