"""Reads PDFs, and lays out what OCR read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ingestion.blocks import Kind, PageRecord, Reading, Word, text_block
from ingestion.ocr.scan import Scan
from ingestion.readers.pdf.file import inspect, open_pdf

__all__ = ["PageLayout", "assemble", "inspect", "layout_of_scan", "read_pages"]


@dataclass
class PageLayout:
    record: PageRecord
    paragraphs: list[list[Word]]
    needs_ocr: bool = False


def read_pages(path: Path, numbers: Sequence[int]) -> list[PageLayout]:
    layouts = []
    with open_pdf(path) as document:
        for number in numbers:
            page = document[number - 1]
            width, height = page.rect.width, page.rect.height
            found: dict[int, list[Word]] = {}
            for x0, y0, x1, y1, text, block, _, _ in page.get_text("words"):
                box = (x0 / width, y0 / height, x1 / width, y1 / height)
                found.setdefault(block, []).append(Word(text, number, box))
            record = PageRecord(number, width, height, "native")
            layouts.append(PageLayout(record, list(found.values()), not found))
    return layouts


def layout_of_scan(scan: Scan, native: PageLayout | None = None) -> PageLayout:
    return PageLayout(scan.record, [[word for line in lines for word in line] for lines in scan.paragraphs])


def assemble(layouts: Sequence[PageLayout]) -> Reading:
    blocks = [text_block(Kind.PARAGRAPH, words) for layout in layouts for words in layout.paragraphs]
    return Reading([block for block in blocks if block.text], pages=[layout.record for layout in layouts])
