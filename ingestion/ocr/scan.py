"""What was read on one page image."""

from dataclasses import dataclass

from ingestion.text.blocks import PageRecord, Word

Line = list[Word]
Paragraph = list[Line]


@dataclass(frozen=True, slots=True)
class Scan:
    """Boxes are fractions of the page image after it was turned by `record.angle`."""

    record: PageRecord
    paragraphs: list[Paragraph]  # In reading order.
