"""Sources and their files as the API shows them."""

import datetime
from typing import Any
from uuid import UUID

from ninja import Field, Schema
from pydantic import SecretStr

from foundation.api import Body, Text
from ingestion.api.schemas import ErrorOut
from sources.models import Kind
from sources.state import FILE_STATES, SOURCE_STATES


class _Settings(Schema):
    every_minutes: int | None = Field(60, description="Null: only on demand.")
    exclude: list[Text] = []
    metadata: dict[str, Any] = {}
    folder_fields: list[Text] = []
    metadata_file: Text = ""
    link_base: Text = ""
    depth: int = 3
    max_pages: int = 1000
    pause_seconds: float = 1
    spaces: list[Text] = Field([], description="The keys of Confluence’s spaces.")
    endpoint: Text = ""
    region: Text = ""
    username: Text = Field("", description="The S3 access key, or a site’s user name.")


class SourceChange(_Settings, Body):
    name: Text = ""
    location: Text = ""
    secret: SecretStr = Field(SecretStr(""), description="Never returned. Empty: forget the stored one.")


class SourceIn(SourceChange):
    collection: UUID
    kind: Kind
    name: Text
    location: Text


class SourceOut(_Settings):
    id: UUID
    collection: UUID
    kind: Kind
    name: str
    location: str
    has_secret: bool
    state: str = Field(description=", ".join(SOURCE_STATES))
    document_count: int
    failed_count: int
    held_count: int = Field(description="Missing files whose withdrawal awaits confirmation.")
    synced_at: datetime.datetime | None
    next_sync_at: datetime.datetime | None
    seconds: float | None = Field(description="How long the last sync took.")
    counts: dict[str, int] = Field(description="What the last sync did, in numbers of files.")
    warnings: list[str]
    error: ErrorOut | None

    @staticmethod
    def resolve_error(source: Any) -> ErrorOut | None:
        return ErrorOut(code=source.error_code, message=source.error_message) if source.error_code else None

    @staticmethod
    def resolve_collection(source: Any) -> UUID:
        return source.collection_id

    @staticmethod
    def resolve_has_secret(source: Any) -> bool:
        return bool(source.secret)


class FileOut(Schema):
    id: int
    path: str
    state: str = Field(description=", ".join(FILE_STATES))
    document_id: UUID | None
    error: ErrorOut | None = Field(description="Why it was not taken, or could not be read.")

    @staticmethod
    def resolve_error(file: Any) -> ErrorOut | None:
        return ErrorOut(code=file.reason_code, message=file.reason) if file.reason_code else None


class Confirmation(Body):
    count: int = Field(description="The source’s `held_count`, as you saw it.")
