from argparse import ArgumentParser
from typing import Any

from foundation.commands import FootnoteCommand


class Command(FootnoteCommand):
    help = "Runs the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from rag_project.processes.web import run_web  # `serve` extends this class, and has no use for it.

        run_web(host, port)
