"""The viewer: a reading of a document, opened at a quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from accounts.views import PortalRequest
from foundation.errors import InvalidRequest, NotFound
from ingestion.corpus.access import can_download, can_edit, chunk_set_for
from ingestion.models import Chunk, ChunkSet, PageScan
from ingestion.readers.page_images import MEDIA_TYPE
from ingestion.text.blocks import Kind
from ingestion.viewer.downloads import original_response
from ingestion.viewer.drawn_pages import DrawnPage
from ingestion.viewer.locations import Location, locate, viewer_url
from ingestion.viewer.marks import MOST_MARKS, Mark, chunk_marks
from ingestion.viewer.page_images import page_image
from ingestion.viewer.text_window import WINDOW, TextWindow

MOST_PAGES = 4  # Shown at once, for a quote that runs over several.
LONGEST_QUOTE = 50_000
NO_QUOTE = Mark(0, 0)


@dataclass
class Viewing:
    chunk_set: ChunkSet
    quote: Mark
    outline_chunks: bool
    can_edit: bool
    can_download: bool
    location: Location
    page_count: int
    pages: list[DrawnPage] = field(default_factory=list)
    window: TextWindow | None = None
    chunks: list[Chunk] = field(default_factory=list)
    also: list[Mark] = field(default_factory=list)  # Further rows of a table, after the quote.
    # The page, or the offset of the window, that comes before and after.
    previous: str = ""
    next: str = ""

    @property
    def url(self) -> str:
        url = viewer_url(self.chunk_set.id, self.quote.start, self.quote.end)
        url += "&also=" * bool(self.also) + ",".join(f"{mark.start}-{mark.end}" for mark in self.also)
        return f"{url}&chunks=1" if self.outline_chunks else url

    @property
    def marks(self) -> list[Mark]:
        return chunk_marks(self.chunks) if self.outline_chunks else [self.quote, *self.also]

    @property
    def correctable(self) -> list[PageScan]:
        """The scans among the pages that are shown, for an editor of the version that answers."""
        version, numbers = self.chunk_set.version, [drawn.page.number for drawn in self.pages]
        if not self.can_edit or version.outdated:
            return []
        return list(version.scans.filter(number__in=numbers).defer("data").order_by("number"))

    @property
    def section(self) -> str:
        if self.quote == NO_QUOTE:
            return ""
        headings = self.chunk_set.blocks.filter(kind=Kind.HEADING, start__lte=self.quote.start)
        heading = headings.values_list("text", flat=True).last() or ""
        return "" if heading in self.location.label else heading  # A sheet's name is its heading too.


@login_required
def show(request: PortalRequest, chunk_set_id: int) -> HttpResponse:
    chunk_set = chunk_set_for(request.user, chunk_set_id)
    start, end = _number(request, "from") or 0, _number(request, "to") or 0
    quote = Mark(start, min(end, start + LONGEST_QUOTE)) if start < end else NO_QUOTE
    page, at = _number(request, "page"), _number(request, "at")
    viewing = viewing_of(
        request.user, chunk_set, quote, page, at, "chunks" in request.GET, _marks_after(request, quote)
    )
    return render(
        request,
        "ingestion/viewer.html" if request.htmx else "ingestion/viewer_page.html",
        {"viewing": viewing},
    )


@login_required
def image(request: PortalRequest, chunk_set_id: int, number: int) -> HttpResponse:
    chunk_set = chunk_set_for(request.user, chunk_set_id)
    if not chunk_set.pages.filter(number=number).exists():
        raise NotFound("This document has no such page.")
    whole = can_download(request.user, chunk_set.version.document.collection)
    return HttpResponse(page_image(chunk_set, number, whole), MEDIA_TYPE)


@login_required
def download(request: PortalRequest, chunk_set_id: int) -> HttpResponseBase:
    return original_response(request.user, chunk_set_for(request.user, chunk_set_id).version)


def viewing_of(
    user: User,
    chunk_set: ChunkSet,
    quote: Mark = NO_QUOTE,
    page: int | None = None,
    at: int | None = None,
    outline_chunks: bool = False,
    also: Sequence[Mark] = (),
) -> Viewing:
    """Opens at the quote, unless a page or an offset is asked for."""
    collection = chunk_set.version.document.collection
    location = locate(chunk_set.id, quote.start, quote.end)
    rights = can_edit(user, collection), can_download(user, collection)
    viewing = Viewing(chunk_set, quote, outline_chunks, *rights, location, chunk_set.pages.count())
    viewing.also = list(also)
    if viewing.page_count:
        _open_pages(viewing, page)
    else:
        _open_window(viewing, max(quote.start - WINDOW // 4, 0) if at is None else at)
    return viewing


def _open_pages(viewing: Viewing, asked: int | None) -> None:
    quoted = sorted({rectangle.page for rectangle in viewing.location.rectangles})[:MOST_PAGES]
    numbers = quoted if quoted and asked is None else [min(asked or 1, viewing.page_count)]
    if viewing.outline_chunks:
        viewing.chunks = list(viewing.chunk_set.chunks.filter(pages__overlap=numbers))
    for page in viewing.chunk_set.pages.filter(number__in=numbers):
        blocks = viewing.chunk_set.blocks.filter(first_page__lte=page.number, last_page__gte=page.number)
        viewing.pages.append(DrawnPage(page, list(blocks), viewing.marks))
    viewing.previous = f"page={numbers[0] - 1}" if numbers[0] > 1 else ""
    viewing.next = f"page={numbers[-1] + 1}" if numbers[-1] < viewing.page_count else ""


def _open_window(viewing: Viewing, start: int) -> None:
    length = viewing.chunk_set.blocks.values_list("end", flat=True).last() or 0
    start = start if start < length else max(length - WINDOW, 0)
    if viewing.outline_chunks:
        # By the offset of each chunk's last part. The margin takes in the blocks that the window cuts.
        near = {"parts__-1__3__gte": start - WINDOW, "parts__-1__3__lt": start + 2 * WINDOW}
        viewing.chunks = list(viewing.chunk_set.chunks.filter(**near))
    viewing.window = window = TextWindow(viewing.chunk_set.id, start, viewing.marks)
    shown = {mark.chunk for mark in window.marks if mark.start < window.end and mark.end > start}
    viewing.chunks = [chunk for chunk in viewing.chunks if chunk.position + 1 in shown]
    viewing.previous = f"at={max(start - WINDOW, 0)}" if start else ""
    viewing.next = f"at={window.end}" if window.end < length else ""


def _marks_after(request: PortalRequest, quote: Mark) -> list[Mark]:
    marks = [quote]
    for start, end in re.findall(r"([0-9]{1,11})-([0-9]{1,11})", request.GET.get("also", ""))[:MOST_MARKS]:
        if marks[-1].end <= int(start) < int(end):
            marks.append(Mark(int(start), int(end)))
    return marks[1:]


def _number(request: PortalRequest, name: str) -> int | None:
    value = request.GET.get(name, "")
    if value and not (value.isdecimal() and len(value) < 12):
        raise InvalidRequest(
            f"In this address, “{name}” is not a whole number. Check that the link was copied whole."
        )
    return int(value) if value else None
