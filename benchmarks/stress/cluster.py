"""Web processes and workers that share a Postgres and a local S3 server, as separate machines would."""

import logging
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import boto3
from moto.server import ThreadedMotoServer

from benchmarks.product import MANAGE, Server, default_environment, serving
from foundation.database import embedded_postgres


@dataclass(frozen=True)
class Worker:
    process: subprocess.Popen[bytes]
    data_dir: Path

    @property
    def heartbeat_file(self) -> Path:
        return self.data_dir / "heartbeat"


@dataclass(frozen=True)
class Cluster:
    webs: list[Server]
    workers: list[Worker]


@contextmanager
def cluster(webs: int, workers: int, settings: Mapping[str, str] = {}) -> Iterator[Cluster]:
    """Each process has an empty data folder of its own. Only the compiled models, a cache, are not made anew."""
    with ExitStack() as stack:
        shared = {**settings, **stack.enter_context(_database()), **stack.enter_context(_bucket())}
        started = [stack.enter_context(_worker(shared)) for _ in range(workers)]
        yield Cluster([stack.enter_context(serving(None, shared, "web")) for _ in range(webs)], started)


@contextmanager
def _database() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="footnote-") as folder:
        database = embedded_postgres.EmbeddedPostgres(Path(folder))
        with database.running():
            host = quote(str(database.socket_folder), safe="")
            yield {"DATABASE_URL": f"postgres://{embedded_postgres.USER}@{host}/{embedded_postgres.DATABASE}"}


@contextmanager
def _bucket() -> Iterator[dict[str, str]]:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        session = boto3.Session("key", "secret", region_name="us-east-1")
        session.client("s3", endpoint_url=endpoint).create_bucket(Bucket="originals")
        yield {
            "RAG_S3_BUCKET": "originals",
            "RAG_S3_ENDPOINT": endpoint,
            "RAG_S3_ACCESS_KEY": "key",
            "RAG_S3_SECRET_KEY": "secret",
        }
    finally:
        server.stop()


@contextmanager
def _worker(settings: dict[str, str]) -> Iterator[Worker]:
    with tempfile.TemporaryDirectory(prefix="footnote-") as folder:
        command = [*MANAGE, "worker", f"--heartbeat-file={folder}/heartbeat"]
        with subprocess.Popen(command, env=default_environment(Path(folder)) | settings) as process:
            try:
                yield Worker(process, Path(folder))
            finally:
                process.terminate()
