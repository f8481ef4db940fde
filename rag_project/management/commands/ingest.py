import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.files import File
from django.core.management import CommandError
from tqdm import tqdm

from accounts.users import command_user
from foundation import jobs
from foundation.commands import FootnoteCommand
from foundation.errors import FootnoteError, NotFound
from foundation.jobs.heartbeats import HEARTBEAT_SECONDS, live_workers
from ingestion.corpus import access
from ingestion.corpus.editing import create_collection
from ingestion.corpus.metadata import Metadata, parse_metadata
from ingestion.corpus.queueing import reading_lock
from ingestion.models import Collection, Status, Version
from ingestion.pipeline.uploads import upload
from rag_project.processes.roles import Role

POLL_SECONDS = 0.3


class Command(FootnoteCommand):
    help = "Adds files and folders to a collection, and returns when they are ready."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files and folders")
        parser.add_argument("--collection", required=True, help="its name; it is created if there is none")
        parser.add_argument("--owner", help="the user to act as, who owns a new collection")
        parser.add_argument(
            "--metadata", default="{}", help='JSON for every file, such as {"doc_type": "policy"}'
        )

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        files, metadata = list(_files_in(paths)), parse_metadata(options["metadata"])
        user = command_user(options["owner"])
        collection = _collection(user, options["collection"])
        self.failures = 0
        with Role("worker") as worker, jobs.in_bulk(jobs.BULK if len(files) > 1 else jobs.EXPRESS):
            versions = {}
            for path in tqdm(files, "Storing", unit="file", delay=1):
                _keep_working(worker)
                if version := self._upload(collection, path, user, metadata):
                    versions[path] = version.id
            _wait_for(set(versions.values()), worker)
            _finish_pictures(set(versions.values()), worker)
        finished = Version.objects.in_bulk(versions.values())
        for path, version_id in versions.items():
            self._report(path, finished.get(version_id))
        if self.failures:
            raise CommandError(f"{self.failures} of {len(files)} files failed.")

    def _upload(self, collection: Collection, path: Path, user: User, metadata: Metadata) -> Version | None:
        try:
            with path.open("rb") as file:
                document = upload(collection, File(file, path.name), user, metadata).document
                return document.newest
        except FootnoteError as error:
            self._fail(path, error.code, error.message)
        except OSError as error:
            self._fail(
                path, "file_error", f"{error.strerror}. Check its permissions, and the free disk space."
            )
        return None

    def _report(self, path: Path, version: Version | None) -> None:
        if version is None:
            self._fail(path, "deleted", "It was deleted before it was ready.")
        elif version.status == Status.READY:
            self.stdout.write("\t".join([version.status, str(path), *version.warnings]))
        else:
            self._fail(
                path, version.error_code or "no_vectors", version.error_message or version.warnings[-1]
            )

    def _fail(self, path: Path, code: str, message: str) -> None:
        self.failures += 1
        self.stdout.write(f"failed\t{path}\t{code}: {message}")


def _files_in(paths: list[Path]) -> Iterator[Path]:
    """In folders, hidden files and the lock files of office programs are passed over."""
    for path in paths:
        found = (
            [path]
            if path.is_file()
            else [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file()
                and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            ]
        )
        if not found:
            raise NotFound(f"{path} is neither a file nor a folder with files in it.")
        yield from found


def _collection(user: User, name: str) -> Collection:
    try:
        return access.collection_for(user, access.collection_named(user, name).id, editing=True)
    except NotFound:
        return create_collection(user, name)


def _keep_working(worker: Role) -> None:
    if not worker.is_running() and not live_workers(2 * HEARTBEAT_SECONDS).exists():
        worker.start()


def _wait_for(version_ids: set[UUID], worker: Role) -> None:
    unfinished = Version.objects.filter(id__in=version_ids).exclude(status__in=[Status.READY, Status.FAILED])
    with tqdm(desc="Ready", total=len(version_ids), unit="file") as bar:
        while versions := list(unfinished.all()):
            if not jobs.waiting(jobs.READING, jobs.EMBEDDING).exists():
                break  # Their vectors were given up on.
            bar.n = len(version_ids) - len(versions)
            reading = next((v for v in versions if v.status == Status.READING and v.page_count), None)
            bar.set_postfix_str(
                f"page {reading.pages_read} of {reading.page_count}" if reading else versions[0].status
            )
            _keep_working(worker)
            time.sleep(POLL_SECONDS)
        bar.n = len(version_ids)
        bar.set_postfix_str("")


def _finish_pictures(version_ids: set[UUID], worker: Role) -> None:
    """They are read last, and the command's own worker ends with it."""
    unread = jobs.waiting(jobs.READING).filter(lock__in=map(reading_lock, version_ids))
    if worker.is_running() and unread.exists():
        for _ in tqdm(iter(unread.exists, False), "Reading pictures", bar_format="{desc}: {elapsed}"):
            _keep_working(worker)
            time.sleep(POLL_SECONDS)
        _wait_for(version_ids, worker)
