"""Lists a page, the pages of a sitemap, or a site by following its links."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ingestion.errors import NoText
from sources import web_addresses
from sources.errors import Gone
from sources.models import Kind, Source, Visit
from sources.places.listing import Listing, Patience, exclusion
from sources.places.network import guarded_client
from sources.places.web import sitemaps
from sources.places.web.browser import Browser
from sources.places.web.fetching import Fetcher
from sources.places.web.visiting import Visitor

MOST_WARNINGS = 10


@contextmanager
def open_site(source: Source) -> Iterator[Listing]:
    with guarded_client() as client, tempfile.TemporaryDirectory() as downloads:
        fetcher = Fetcher(source, client)
        with closing(Browser(fetcher)) as browser:
            crawl = _Crawl(source, Visitor(source, fetcher, browser, Path(downloads)))
            if source.kind == Kind.SITEMAP:
                crawl.start_with(*sitemaps.addresses_in(fetcher, source.location, source.max_pages))
            else:
                crawl.start_at(source.location)
            yield crawl.finish()


class _Crawl:
    def __init__(self, source: Source, visitor: Visitor) -> None:
        self._source, self._visitor, self._is_left_out = source, visitor, exclusion(source)
        self._listing, self._patience = Listing(has_folders=False), Patience()
        self._queue: deque[tuple[str, int]] = deque()
        self._queued: set[str] = set()
        self._visited: set[str] = set()
        self._by_fingerprint: dict[str, str] = {}
        self._known = set(source.files.exclude(document=None).values_list("path", flat=True))
        self._folder = "/"
        self._has_gaps = False  # A part of the sitemap failed, and its pages are not therefore gone.
        self._depth = source.depth if source.kind == Kind.SITE else 0

    def start_at(self, url: str) -> None:
        """Whatever goes wrong with the first page is the whole source's failure."""
        self._queued.add(url)
        visit = self._visitor.visit(url, wants_media=True)
        if not visit.fingerprint and not (visit.links and self._depth):
            raise NoText("This page has no text. Check the address.")
        self._folder = web_addresses.folder_of(url)
        if not self._is_within(visit.url):
            self._folder = web_addresses.folder_of(visit.url)
        self._keep(visit, 0)

    def start_with(self, addresses: list[str], are_all: bool, failures: list[str]) -> None:
        self._listing.is_complete, self._has_gaps = are_all, bool(failures)
        self._listing.warnings += failures[:MOST_WARNINGS]
        self._enqueue(addresses, 0)

    def finish(self) -> Listing:
        listing = self._listing
        while self._queue:
            url, depth = self._queue.popleft()
            if url not in self._visited:
                self._visit(url, depth)
        if self._source.metadata_file:
            self._list_metadata_file(
                web_addresses.normalized(self._source.metadata_file, self._source.location)
            )
        if listing.is_complete and self._has_gaps:
            listing.is_complete = False
        elif listing.is_complete:
            stale = [
                pk for pk, url in self._source.visits.values_list("id", "url") if url not in self._visited
            ]
            Visit.objects.filter(id__in=stale).delete()
        else:
            listing.warnings.append(
                f"There are more pages than the limit of {self._source.max_pages:,}. Raise it: those beyond it "
                "are not synced, and only pages that are known to be gone are withdrawn."
            )
        return listing

    def _visit(self, url: str, depth: int) -> None:
        with self._patience.attempt(url, self._listing), suppress(Gone):
            visit = self._visitor.visit(url, wants_media=False)
            if visit.url not in self._visited and self._is_wanted(visit.url):
                self._keep(visit, depth)
        self._listing.checked.add(url)
        # The pages behind one that fails today are not missing.
        if url in self._listing.errors and (last := self._visitor.last_visit(url)):
            self._visited.add(url)
            self._follow_links(last, depth)

    def _keep(self, visit: Visit, depth: int) -> None:
        """Of two addresses with the same text, such as / and /index.html, one becomes a document."""
        self._visited.add(visit.url)
        self._follow_links(visit, depth)
        if not visit.fingerprint:
            return
        if twin := self._by_fingerprint.get(visit.fingerprint):
            if visit.url not in self._known:
                return
            if twin not in self._known:
                del self._listing.entries[twin]
        self._by_fingerprint[visit.fingerprint] = visit.url
        self._listing.entries[visit.url] = self._visitor.entry(visit)

    def _follow_links(self, visit: Visit, depth: int) -> None:
        if depth < self._depth:
            self._enqueue(visit.links, depth + 1)

    def _enqueue(self, links: Iterable[str], depth: int) -> None:
        for url in links:
            if url in self._queued or url in self._visited or not self._is_wanted(url):
                continue
            if len(self._queued) >= self._source.max_pages:
                self._listing.is_complete = False
                return
            self._queued.add(url)
            self._queue.append((url, depth))

    def _is_wanted(self, url: str) -> bool:
        """A site keeps the files that its pages link to wherever it likes."""
        if web_addresses.is_unreadable(url) or self._is_left_out(web_addresses.path_of(url)):
            return False
        return self._is_within(url) or web_addresses.is_document(url)

    def _is_within(self, url: str) -> bool:
        return f"{web_addresses.path_of(url)}/".startswith(self._folder)

    def _list_metadata_file(self, url: str) -> None:
        self._listing.metadata_path = url
        with Patience().attempt(url, self._listing):
            visit = self._visitor.visit(url, wants_media=False)
            self._visited.add(visit.url)
            self._listing.entries.pop(visit.url, None)
            self._listing.entries[url] = self._visitor.entry(visit)
