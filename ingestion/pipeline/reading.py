"""A file in, a `Reading` out. Pages are spread over the child processes, each by its cheapest sound route."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ingestion.errors import CorruptFile, FileTooLarge, GarbledText, NoText, UnreadableFile
from ingestion.ocr.scan import Scan
from ingestion.pipeline import page_steps as steps
from ingestion.readers.members import MOST_PICTURES, TOO_MANY_PICTURES
from ingestion.sandbox.pool import Children
from ingestion.text.blocks import PageRecord, Properties, Reading
from ingestion.text.cleaning import looks_garbled

MAX_PAGES = 20_000
PAGES_PER_TASK = 20
PAGE_SECONDS = 60
OCR_SECONDS = 600
FILE_SECONDS = 3600
SAMPLED_BLOCKS = 200

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Request:
    path: Path
    name: str
    languages: Sequence[str] = ()
    known_scans: dict[int, Scan] = field(default_factory=dict)  # Pages that need no OCR again.
    on_scan: Callable[[Scan], None] = lambda scan: None
    on_progress: Callable[[int, int], None] = lambda done, total: None
    all_pictures: bool = True  # Or those beside text are left for later.


def read(request: Request, children: Children | None = None) -> Reading:
    """Without `children` all happens in this process, which is how a child reads an attachment."""
    return _Reader(request, children).read()


@dataclass(frozen=True)
class _Pages:
    count: int
    properties: Properties
    format: str
    native: bool  # Whether there is a text layer to try before OCR.


class _Reader:
    def __init__(self, request: Request, children: Children | None) -> None:
        self.request, self.children = request, children
        self.layouts: dict[int, steps.Layout] = {}
        self.done: set[int] = set()
        self.page_error: UnreadableFile | None = None

    def read(self) -> Reading:
        request = self.request
        opened = self.run(
            FILE_SECONDS, _open, request.path, request.name, request.languages, request.all_pictures
        )
        reading = opened if isinstance(opened, Reading) else self.read_pages(opened)
        if fault := _fault(reading):
            raise self.page_error or fault
        return reading

    def read_pages(self, pages: _Pages) -> Reading:
        numbers = range(1, pages.count + 1)
        self.request.on_progress(0, pages.count)
        if self.children and pages.count > PAGES_PER_TASK:  # A few megabytes can hold hundreds of pages.
            self.children.give_way()
        if pages.native:
            ranges = [
                numbers[first : first + PAGES_PER_TASK] for first in range(0, pages.count, PAGES_PER_TASK)
            ]
            for layouts in self.spread(self.read_natively, ranges):
                self.keep(layouts, pages.count)
        self.scan([n for n in numbers if n not in self.done or n in self.request.known_scans], pages.count)
        notes = self.read_pictures() if self.request.all_pictures else []
        reading = self.assemble(numbers)
        unscanned = [n for n in numbers if self.layouts[n].native]
        if isinstance(_fault(reading), GarbledText) and unscanned:
            self.layouts = {n: layout for n, layout in self.layouts.items() if not layout.native}
            self.scan(unscanned, pages.count)
            reading = self.assemble(numbers)
            reading.notes.append("The text layer was garbled, so every page was read by OCR.")
        reading.properties, reading.format = pages.properties, pages.format
        has_pictures = any(page.pictures for page in self.layouts.values())
        reading.has_unread_pictures = has_pictures and not self.request.all_pictures
        reading.notes += notes
        return reading

    def read_pictures(self) -> list[str]:
        """Each on the first page that shows it. Returns the notes for the log."""
        seen: set[int] = set()
        pages = []
        for layout in self.layouts.values():
            if (new := set(layout.pictures) - seen) and len(seen) < MOST_PICTURES:
                pages.append(layout._replace(pictures=tuple(new)))
            seen |= new
        self.layouts |= {layout.number: layout for layout in self.spread(self.read_pictures_on, pages)}
        failed = [page.number for page in pages if self.layouts[page.number].pictures]
        notes = [f"A picture on page {number} was not read." for number in failed]
        return notes + [TOO_MANY_PICTURES] * (len(seen) > MOST_PICTURES)

    def read_pictures_on(self, layout: steps.Layout) -> steps.Layout:
        try:
            return self.run(
                OCR_SECONDS, steps.read_pictures, self.request.path, layout, self.request.languages
            )
        except UnreadableFile:
            return layout

    def read_natively(self, numbers: Sequence[int]) -> list[steps.Layout]:
        """A range that fails is tried page by page. A page that fails is left to OCR."""
        try:
            return self.run(PAGE_SECONDS + 3 * len(numbers), steps.read_natively, self.request.path, numbers)
        except UnreadableFile:
            pages = numbers if len(numbers) > 1 else []
            return [layout for number in pages for layout in self.read_natively([number])]

    def scan(self, numbers: Sequence[int], total: int) -> None:
        for scan, layout in self.spread(self.scan_page, numbers):
            if scan.record.route != "failed" and layout.number not in self.request.known_scans:
                self.request.on_scan(scan)
            self.keep([layout], total)

    def scan_page(self, number: int) -> tuple[Scan, steps.Layout]:
        request = self.request
        try:
            scan = request.known_scans.get(number) or self.run(
                OCR_SECONDS, steps.scan_page, request.path, number, request.languages
            )
        except UnreadableFile as error:
            self.page_error = error
            scan = Scan(PageRecord(number, width=210, height=297, route="failed"), [])
        return scan, self.run(PAGE_SECONDS, steps.lay_out_scan, scan, self.layouts.get(number))

    def keep(self, layouts: list[steps.Layout], total: int) -> None:
        self.layouts |= {layout.number: layout for layout in layouts}
        self.done |= {layout.number for layout in layouts if not layout.needs_ocr}
        self.request.on_progress(len(self.done), total)

    def assemble(self, numbers: Sequence[int]) -> Reading:
        return self.run(FILE_SECONDS, steps.assemble, [self.layouts[number] for number in numbers])

    def run(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        return self.children.run(seconds, function, *arguments) if self.children else function(*arguments)

    def spread(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        if self.children is None:
            yield from map(function, items)
            return
        threads = ThreadPoolExecutor(self.children.count)
        try:
            yield from threads.map(function, items)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _open(path: Path, name: str, languages: Sequence[str], all_pictures: bool) -> Reading | _Pages:
    """Reads a file without pages, or counts the pages of one that has them. Runs in a child."""
    from ingestion.readers import detection, dispatch, page_images, pdf

    found = detection.detect(path, name)
    if found not in (detection.Format.PDF, detection.Format.IMAGE):
        read_member = partial(_read_member, languages=languages, all_pictures=all_pictures)
        return replace(
            dispatch.read_unpaged(path, name, found, read_member, all_pictures), format=found.value
        )
    pages = None
    if found is detection.Format.PDF:
        with suppress(CorruptFile):  # Poppler may still draw its pages.
            pages = _Pages(*pdf.inspect(path), found.value, native=True)
    pages = pages or _Pages(page_images.count_pages(path), Properties(), found.value, native=False)
    if pages.count > MAX_PAGES:
        raise FileTooLarge(
            f"This file has {pages.count:,} pages. Split it into files of at most {MAX_PAGES:,}."
        )
    return pages


def _read_member(path: Path, name: str, languages: Sequence[str], all_pictures: bool) -> Reading:
    return read(Request(path, name, languages, all_pictures=all_pictures))


def _fault(reading: Reading) -> UnreadableFile | None:
    step = len(reading.blocks) // SAMPLED_BLOCKS + 1
    if not any(character.isalnum() for block in reading.blocks for character in block.text):
        return NoText(" ".join([NoText.default_message, *reading.warnings[:3]]))
    if looks_garbled("\n".join(block.text[:2000] for block in reading.blocks[::step])):
        return GarbledText()
    return None
