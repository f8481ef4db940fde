"""The steps of reading pages that run in a child. The parsers are imported there, and never by the parent."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ingestion.errors import parser_edge
from ingestion.ocr.scan import Scan
from ingestion.text.blocks import Box, Reading


class Layout(NamedTuple):
    """A page's layout as the parent holds it between steps: packed, and a tenth of the size."""

    number: int
    native: bool
    needs_ocr: bool
    packed: bytes
    pictures: tuple[int, ...] = ()  # Unread ones, beside its text.


def load_parsers() -> None:
    from ingestion.readers import pdf  # noqa: F401
    from ingestion.text.language import detect_language

    detect_language("")


def read_natively(path: Path, numbers: Sequence[int]) -> list[Layout]:
    from ingestion.readers import pdf

    with parser_edge():
        layouts = pdf.read_pages(path, numbers)
    unread = {page for page in layouts if page.needs_ocr or page.record.route == "failed"}
    return [
        Layout(page.record.number, True, page in unread, pickle.dumps(page), page.pictures)
        for page in layouts
    ]


def read_pictures(path: Path, layout: Layout, languages: Sequence[str]) -> Layout:
    from ingestion.readers.pdf.pictures import with_pictures

    with parser_edge():
        page = with_pictures(path, pickle.loads(layout.packed), layout.pictures, languages)
    return layout._replace(packed=pickle.dumps(page), pictures=())


def scan_page(path: Path, number: int, languages: Sequence[str], thorough: bool = False) -> Scan:
    from ingestion.ocr.engine import recognize
    from ingestion.readers.page_images import for_ocr

    return recognize(for_ocr(path, number), number, languages, thorough)


def lay_out_scan(scan: Scan, native: Layout | None) -> Layout:
    from ingestion.readers import pdf

    overrules = scan.record.route in ("corrected", "model")
    layout = pdf.layout_of_scan(scan, pickle.loads(native.packed) if native and not overrules else None)
    return Layout(scan.record.number, False, False, pickle.dumps(layout))


def assemble(layouts: Sequence[Layout]) -> Reading:
    from ingestion.readers import pdf

    return pdf.assemble([pickle.loads(layout.packed) for layout in layouts])


def draw_page(
    path: Path, number: int, angle: float, blackouts: Sequence[Box] = (), cleared: Sequence[Box] | None = None
) -> bytes:
    from ingestion.readers.page_images import for_viewing
    from ingestion.redaction.pages import covered

    encoded = for_viewing(path, number, angle)
    return covered(encoded, blackouts, cleared) if blackouts or cleared is not None else encoded
