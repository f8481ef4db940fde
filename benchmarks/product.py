"""Starts the product as a user does, for benchmarks and for the tests that need real processes."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]


@dataclass(frozen=True)
class Server:
    port: int
    environment: dict[str, str]
    process: subprocess.Popen[str]

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def data_dir(self) -> Path:
        return Path(self.environment["RAG_DATA_DIR"])

    def command(self, *arguments: str) -> str:
        """The output of a command on this server's data. Raises if it fails."""
        return subprocess.check_output([*MANAGE, *arguments], env=self.environment, text=True).strip()

    def new_key(self) -> str:
        return self.command("apikey", "benchmark", "--admin")

    def printed_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip()


@contextmanager
def serving(
    data_dir: Path | None = None, settings: Mapping[str, str] = {}, role: str = "serve"
) -> Iterator[Server]:
    """With default settings but for those given, and on an empty data folder unless one is named."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="footnote-") as empty:
        environment = default_environment(data_dir or Path(empty)) | dict(settings)
        command = [*MANAGE, role, "--port", str(port)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                server = Server(port, environment, process)
                if server.url not in server.printed_line():
                    raise RuntimeError("The server did not start.")
                yield server
            finally:
                process.terminate()


def default_environment(data_dir: Path) -> dict[str, str]:
    """Compiled models are shared, so that they are not downloaded again."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "RAG_MODEL_DIR" or not name.startswith(("RAG_", "DATABASE_URL"))
    }
    return kept | {"RAG_DATA_DIR": str(data_dir)}
