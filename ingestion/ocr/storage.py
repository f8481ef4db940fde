"""A scan as JSON, for the database. Stored scans outlive this code, so the form only ever grows."""

from dataclasses import asdict
from typing import Any

from ingestion.ocr.scan import Scan
from ingestion.text.blocks import PageRecord, Word

_STEPS = 10_000  # Boxes are whole ten-thousandths of the page, which is finer than its pixels.


def to_json(scan: Scan) -> dict[str, Any]:
    """Each word is [text, left, top, right, bottom, confidence], then what follows it and whether it is struck out."""
    paragraphs = [[[_packed(word) for word in line] for line in lines] for lines in scan.paragraphs]
    return {"record": asdict(scan.record), "paragraphs": paragraphs}


def from_json(data: dict[str, Any]) -> Scan:
    record = PageRecord(**data["record"])
    paragraphs = [
        [[_unpacked(word, record.number) for word in line] for line in lines] for lines in data["paragraphs"]
    ]
    return Scan(record, paragraphs)


def _packed(word: Word) -> list[str | int]:
    packed: list[str | int] = [word.text, *(round(edge * _STEPS) for edge in word.box), word.confidence]
    if word.struck:
        return [*packed, word.after, True]
    return packed if word.after == " " else [*packed, word.after]


def _unpacked(packed: list[Any], page: int) -> Word:
    text, left, top, right, bottom, *rest = packed
    return Word(text, page, (left / _STEPS, top / _STEPS, right / _STEPS, bottom / _STEPS), *rest)
