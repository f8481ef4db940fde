"""Finds out what one address holds today, and downloads it only if that has changed."""

import hashlib
import mimetypes
import re
import shutil
from email.message import Message
from functools import partial
from pathlib import Path

import httpx2
from django.conf import settings
from django.db import transaction

from foundation.api import storable
from ingestion.pipeline.ingesting import readers
from sources import web_addresses
from sources.errors import Gone, NeedsJavaScript, Refused
from sources.models import Source, Visit
from sources.places.listing import Entry, printable
from sources.places.web.browser import Browser
from sources.places.web.fetching import Answer, Fetcher, download
from sources.places.web.pages import Survey, survey
from sources.state import hold_current

LONGEST_TITLE = 100
SURVEY_SECONDS = 60
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_HTML = ("text/html", "application/xhtml+xml")


class Visitor:
    def __init__(self, source: Source, fetcher: Fetcher, browser: Browser, downloads: Path) -> None:
        self._source, self._fetcher, self._browser, self._downloads = source, fetcher, browser, downloads

    def last_visit(self, url: str) -> Visit | None:
        return self._source.visits.filter(url=url).first()

    def visit(self, url: str, wants_media: bool) -> Visit:
        """Its `url` is where redirects within the site have led."""
        answer = self._fetcher.get(url, self._conditions)
        if answer.response.status_code == 304:
            answer.response.close()
            if known := self.last_visit(answer.url):
                return known
            raise Refused("The site answered 304 Not Modified for a page that it has never sent.")
        if not wants_media and web_addresses.is_media(_media_type(answer.response)):
            answer.response.close()
            raise Gone("This is a picture, sound or video.")
        return self._take(answer)

    def entry(self, visit: Visit) -> Entry:
        folders = tuple(filter(None, printable(web_addresses.path_of(visit.url)).split("/")[:-1]))
        return Entry(
            visit.url, visit.name, folders, visit.url, visit.fingerprint, partial(self._copy, visit.url)
        )

    def _conditions(self, url: str) -> dict[str, str]:
        return self._source.visits.filter(url=url).values_list("conditions", flat=True).first() or {}

    def _take(self, answer: Answer) -> Visit:
        url, response, path = answer.url, answer.response, self._path(answer.url)
        is_page = _media_type(response) in _HTML
        # Downloads often live on another host. A page there is most likely its sign-in form.
        if is_page and answer.left_site_for:
            response.close()
            raise Gone(f"This address redirects to {answer.left_site_for}. If the site has moved, use that.")
        with path.open("wb") as file:
            download(response, file, settings.MAX_FILE_BYTES)
        found = readers().run(SURVEY_SECONDS, survey, path, url) if is_page else _survey_file(path)
        conditions = {
            condition: value
            for header, condition in _CONDITIONS.items()
            if (value := response.headers.get(header)) and value.isascii() and value.isprintable()
        }
        if found.needs_script:
            # What its scripts load can change while the page itself does not.
            found, conditions = self._render(url, path, response.headers["Content-Type"]), {}
        fields = {"conditions": conditions, "fingerprint": found.fingerprint, "links": found.links}
        with transaction.atomic():
            hold_current(self._source)
            return self._source.visits.update_or_create(
                url=url, defaults=fields | {"name": _name(answer, found.title)}
            )[0]

    def _render(self, url: str, path: Path, content_type: str) -> Survey:
        self._browser.render(url, path, content_type)
        found = readers().run(SURVEY_SECONDS, survey, path, url)
        if not found.fingerprint and not found.links:
            raise NeedsJavaScript(
                "This page is empty without JavaScript, and stayed empty in the browser. "
                "Its scripts may need a sign-in, or an address that sources may not reach."
            )
        return found

    def _copy(self, url: str, target: Path) -> None:
        """A page that has not changed was not downloaded, but its document may need it all the same."""
        if not self._path(url).exists() and self._take(self._fetcher.get(url)).url != url:
            raise Gone("This page has just moved. The next sync follows it.")
        shutil.move(self._path(url), target)

    def _path(self, url: str) -> Path:
        return self._downloads / hashlib.sha256(url.encode()).hexdigest()


def _media_type(response: httpx2.Response) -> str:
    return response.headers.get("Content-Type", "").partition(";")[0].strip().lower()


def _survey_file(path: Path) -> Survey:
    with path.open("rb") as file:
        return Survey(
            hashlib.file_digest(file, "sha256").hexdigest() if path.stat().st_size else "", [], False
        )


def _name(answer: Answer, title: str) -> str:
    """With a suffix, by which the readers tell text formats apart. A site's first page has only its title."""
    header = Message()
    header["Content-Disposition"] = answer.response.headers.get("Content-Disposition", "")
    last = web_addresses.path_of(answer.url).rstrip("/").rpartition("/")[2]
    name = (
        storable(header.get_filename() or last or re.sub(r"[/\\]", "-", title[:LONGEST_TITLE])) or "Home page"
    )
    if (media_type := _media_type(answer.response)) in _HTML:
        return name if name.lower().endswith((".html", ".htm")) else f"{name}.html"
    return name if "." in name else name + (mimetypes.guess_extension(media_type) or "")
