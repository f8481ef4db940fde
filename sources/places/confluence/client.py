"""The calls of Confluence's REST API that Cloud and Data Center have in common."""

import datetime
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import httpx2
import pydantic
from django.conf import settings
from pydantic import AliasPath, BaseModel, Field

from sources.errors import Gone, Refused, Unreachable
from sources.places.web.fetching import Fetcher, download

# Asked for more than it will give, Data Center may still start the next batch after that many.
BATCH = 50
LONGEST_REPLY = 64 * 2**20
MOST_EMPTY_BATCHES = 3  # Confluence can go on offering a next batch after the last result.
_RESTRICTIONS = ["restrictions.user", "restrictions.group"]


class Restrictions(BaseModel):
    """Both lists are required, so a reply that does not say who may view a page never passes for an open one."""

    users: list[Any] = Field(validation_alias=AliasPath("restrictions", "user", "results"))
    groups: list[Any] = Field(validation_alias=AliasPath("restrictions", "group", "results"))

    def __bool__(self) -> bool:
        return bool(self.users or self.groups)


class Titled(BaseModel):
    id: str = Field(pattern=r"^\w+$")
    title: str = ""


class Label(BaseModel):
    name: str


class Content(Titled):
    version: int = Field(validation_alias=AliasPath("version", "number"))
    changed_at: datetime.datetime = Field(validation_alias=AliasPath("version", "when"))
    labels: list[Label] = Field([], validation_alias=AliasPath("metadata", "labels", "results"))


class Page(Content):
    ancestors: list[Titled]  # From the top. Cloud has folders among them.
    restrictions: Restrictions = Field(validation_alias=AliasPath("restrictions", "read"))


class Attachment(Content):
    page_id: str | int = Field("", validation_alias=AliasPath("container", "id"))
    size: int = Field(validation_alias=AliasPath("extensions", "fileSize"))
    media_type: str = Field("", validation_alias=AliasPath("extensions", "mediaType"))
    link: str = Field(validation_alias=AliasPath("_links", "download"), pattern="^/")


class _Body(BaseModel):
    storage: str = Field(validation_alias=AliasPath("body", "storage", "value"))


Reply = TypeVar("Reply", bound=BaseModel)


class _Batch(BaseModel, Generic[Reply]):
    results: list[Reply]
    next: str = Field("", validation_alias=AliasPath("_links", "next"))


def base_of(url: str) -> str:
    """The wiki's own address, from that of any of its pages."""
    base = re.split(r"(?<!/)/(?:spaces|display|pages)/|/(?:home|\w+\.action)$", url.partition("?")[0])[
        0
    ].rstrip("/")
    parsed = httpx2.URL(base)
    return f"{base}/wiki" if parsed.host.endswith(".atlassian.net") and parsed.path == "/" else base


class Confluence(Fetcher):
    def pages(self, space: str) -> Iterator[Page]:
        restrictions = [f"restrictions.read.{part}" for part in _RESTRICTIONS]
        return self._search(Page, space, "page", "ancestors", *restrictions)

    def attachments(self, space: str) -> Iterator[Attachment]:
        return self._search(Attachment, space, "attachment", "container")

    def restrictions(self, content_id: str) -> Restrictions:
        path = f"/rest/api/content/{content_id}/restriction/byOperation/read"
        return self._read(Restrictions, f"{path}?expand={','.join(_RESTRICTIONS)}")

    def body(self, page: Page) -> str:
        """As it is stored. Rendered, it would hold whatever its macros include, restricted pages too."""
        return self._read(_Body, f"/rest/api/content/{page.id}?expand=body.storage").storage

    def copy(self, attachment: Attachment, target: Path) -> None:
        """Cloud takes a token only at the first address, and Data Center has only the second."""
        path = f"/rest/api/content/{attachment.page_id}/child/attachment/{attachment.id}/download"
        try:
            response = self.get(self._source.location + path).response
        except Gone:
            response = self.get(self._source.location + attachment.link).response
        with target.open("wb") as file:
            download(response, file, settings.MAX_FILE_BYTES)
        if target.stat().st_size != attachment.size:  # Such as a page that asks to sign in.
            raise Refused("Confluence sent something other than the listed file. The next sync tries again.")

    def _search(self, kind: type[Reply], space: str, content_type: str, *expand: str) -> Iterator[Reply]:
        query = {
            "cql": f'space = "{space}" and type = {content_type} order by created',
            "expand": ",".join(["version", "metadata.labels", *expand]),
            "limit": BATCH,
        }
        path, asked, empty = f"/rest/api/content/search?{urlencode(query)}", set(), 0
        while path and empty < MOST_EMPTY_BATCHES:
            if path in asked or not path.startswith("/"):
                raise Unreachable("Confluence’s list of pages does not lead to its end.")
            asked.add(path)
            batch = self._read(_Batch[kind], path)  # type: ignore[valid-type]
            yield from batch.results
            path, empty = batch.next, 0 if batch.results else empty + 1

    def _read(self, kind: type[Reply], path: str) -> Reply:
        answer = self.get(self._source.location + path, lambda _: {"Accept": "application/json"})
        download(answer.response, body := io.BytesIO(), LONGEST_REPLY)
        try:
            return kind.model_validate_json(body.getvalue())
        except pydantic.ValidationError:
            raise Unreachable(
                "The answer is not one of Confluence’s. Check the address, the user name and the token."
            ) from None

    def _pause_before(self, url: str) -> float:
        """Its robots.txt is for crawlers. The API sets the pace by answering 429."""
        return 0
