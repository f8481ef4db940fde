"""Lists the pages and attachments of the chosen spaces, but for those that not everyone there may view."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ingestion.corpus.metadata import Metadata
from sources.errors import Gone, Refused, Restricted
from sources.models import Source
from sources.places.confluence.client import Confluence, Content, Page, Titled
from sources.places.confluence.storage_format import as_html
from sources.places.listing import Entry, Listing, exclusion, printable
from sources.places.network import guarded_client
from sources.web_addresses import is_media

MOST_LABELS = 100


@contextmanager
def open_spaces(source: Source) -> Iterator[Listing]:
    """A space that cannot be listed keeps its documents, as a folder does, and the others go on."""
    listing = Listing()
    with guarded_client() as http:
        confluence = Confluence(source, http)
        for key in source.spaces:
            try:
                _Space(source, confluence, key, listing).add_all()
            except (Gone, Refused) as error:
                listing.errors[key] = Refused(f"The space {key} cannot be listed. {error.message}")
                listing.warnings.append(listing.errors[key].message)
        if all(key in listing.errors for key in source.spaces):
            raise listing.errors[source.spaces[0]]
        yield listing


class _Space:
    def __init__(self, source: Source, confluence: Confluence, key: str, listing: Listing) -> None:
        self._base, self._confluence, self._key, self._listing = source.location, confluence, key, listing
        self._is_left_out = exclusion(source)
        self._pages = {page.id: page for page in confluence.pages(key)}
        self._is_restricted = {page.id: bool(page.restrictions) for page in self._pages.values()}

    def add_all(self) -> None:
        if not self._pages:
            raise Refused("It has no page that this account may view. Check its key, and the token.")
        for page in self._pages.values():
            *folders, title = self._trail(page)
            origin = f"{self._base}/pages/viewpage.action?pageId={page.id}"
            self._add(page, page, folders, f"{title}.html", origin, partial(self._copy_page, page), 1)
        for file in self._confluence.attachments(self._key):
            # Pictures are a page's illustrations, as on a web site.
            if (parent := self._pages.get(str(file.page_id))) and not is_media(file.media_type):
                origin = f"{self._base}/pages/viewpageattachments.action?pageId={parent.id}#{file.id}"
                copy = partial(self._confluence.copy, file)
                self._add(file, parent, self._trail(parent), _name(file), origin, copy, file.size)

    def _add(
        self,
        content: Content,
        page: Page,
        folders: list[str],
        name: str,
        origin: str,
        copy: Callable[[Path], None],
        size: int,
    ) -> None:
        listing, path = self._listing, "/".join([*folders, name])
        if path in listing.entries or path in listing.errors:
            path = "/".join([*folders, f"{content.id} {name}"])
        is_restricted = any(map(self._restricts, [page, *page.ancestors]))
        if is_restricted:
            listing.restricted.add(origin)
        if self._is_left_out(path) or self._is_left_out("/".join(self._trail(page))):
            return
        if is_restricted:
            listing.errors[path] = Restricted()
            return
        tags = [label.name for label in content.labels[:MOST_LABELS]]
        metadata = Metadata.model_validate({"tags": tags, "date": content.changed_at.date()}).as_json()
        fingerprint = f"{content.id} {content.version}"
        listing.add_file(Entry(path, name, tuple(folders), origin, fingerprint, copy, metadata), size)

    def _restricts(self, content: Titled) -> bool:
        """A folder or a draft is not among the pages. One that is hidden even from this account is restricted."""
        if content.id not in self._is_restricted:
            try:
                self._is_restricted[content.id] = bool(self._confluence.restrictions(content.id))
            except (Gone, Refused):
                self._is_restricted[content.id] = True
        return self._is_restricted[content.id]

    def _trail(self, page: Page) -> list[str]:
        return [self._key, *map(_name, [*page.ancestors, page])]

    def _copy_page(self, page: Page, target: Path) -> None:
        ancestors = [ancestor.title for ancestor in page.ancestors]
        target.write_bytes(as_html(self._confluence.body(page), page.title, ancestors))


def _name(content: Titled) -> str:
    """A title may have slashes, which would part a path."""
    return printable(content.title).replace("/", "∕").replace("\\", "∖") or content.id
