"""Originals in S3."""

import base64
import hashlib
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from cachetools import TTLCache, cached
from django.core.files import File
from storages.backends.s3 import S3Storage

from foundation.storage import StorageUnavailable, Store

KEPT_COPIES = 8
KEPT_SECONDS = 60

_kept: TTLCache = TTLCache(KEPT_COPIES, KEPT_SECONDS)
_keeping = threading.Condition()


class Bucket(S3Storage, Store):
    def get_default_settings(self) -> dict[str, Any]:
        """Only Footnote's own settings count, and nothing that the machine has set up for AWS."""
        config = Config(
            defaults_mode="legacy",  # "auto" would ask the instance-metadata address.
            ignore_configured_endpoint_urls=True,
            connect_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 3},
            request_checksum_calculation="when_required",  # Not every S3 server knows the newer checksums.
        )
        return super().get_default_settings() | {
            "client_config": config,
            "security_token": None,
            "session_profile": None,
            "object_parameters": {"ContentType": "application/octet-stream"},  # Not the uploader's word.
        }

    def _create_session(self) -> Any:
        session = super()._create_session()
        for operation in ("PutObject", "UploadPart"):
            session.events.register(f"before-call.s3.{operation}", _add_checksum)
        return session

    def _open(self, name: str, mode: str = "rb") -> File:
        """The library's own file would download into memory, and fail only when it is read."""
        return File(self._download(name))

    def _save(self, name: str, content: File) -> str:
        with _s3_edge():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with _s3_edge():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with _s3_edge():
            return super().exists(name)

    @contextmanager
    def on_disk(self, name: str, again_soon: bool = False) -> Iterator[Path]:
        if again_soon:
            copy = self._kept_copy(name)
            yield Path(copy.name)
        else:
            with self._download(name) as copy:
                yield Path(copy.name)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() as draft:
            yield draft
            self._save(name, File(draft))

    def listing(self) -> Iterator[tuple[str, float]]:
        prefix = self._normalize_name("")
        with _s3_edge():
            for item in self.bucket.objects.filter(Prefix=prefix):
                yield item.key.removeprefix(prefix), item.last_modified.timestamp()

    def place(self, name: str = "") -> str:
        return f"s3://{self.bucket_name}/{self._normalize_name(name)}"

    def _download(self, name: str) -> IO[bytes]:
        """The copy is removed when it is closed, or when nothing refers to it."""
        with _s3_edge(), closing(self.bucket.Object(self._normalize_name(name)).get()["Body"]) as body:
            copy = tempfile.NamedTemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(body, copy, 2**20)
        copy.seek(0)
        return copy

    @cached(_kept, condition=_keeping)
    def _kept_copy(self, name: str) -> IO[bytes]:
        """So that leafing through a document does not fetch all of it for each page."""
        copy = self._download(name)
        expiry = threading.Timer(KEPT_SECONDS + 1, _drop_old_copies)
        expiry.daemon = True
        expiry.start()
        return copy


def _add_checksum(params: dict[str, Any], **_: object) -> None:
    """A bucket with Object Lock takes no upload without one. This kind is the one that every S3 server knows."""
    body, digest = params["body"], hashlib.md5(usedforsecurity=False)
    start = body.tell()
    while piece := body.read(2**20):
        digest.update(piece)
    body.seek(start)
    params["headers"]["Content-MD5"] = base64.b64encode(digest.digest()).decode()


def _drop_old_copies() -> None:
    with _keeping:
        _kept.expire()


@contextmanager
def _s3_edge() -> Iterator[None]:
    """The server's own words are left out, since they may quote the key."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        is_answer = isinstance(error, ClientError)
        cause = error.response.get("Error", {}).get("Code") if is_answer else type(error).__name__
        if cause == "NoSuchKey":
            raise FileNotFoundError from None
        raise StorageUnavailable(
            f"The bucket with the stored files cannot be used ({cause}). Try again. If it lasts, an "
            "administrator should check the RAG_S3 settings."
        ) from None
