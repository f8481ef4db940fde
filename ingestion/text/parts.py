"""A chunk is a few stretches of its document's text. Each is a part."""

from typing import Any, NamedTuple

from ingestion.text.blocks import Kind


class Part(NamedTuple):
    """`chunk.text[start:end]` stands at `offset` in the document's Markdown, inside one block.

    A table's later chunks repeat its caption and header as parts of their own, so neighbouring parts
    need not be neighbours in the document.
    """

    kind: Kind
    start: int
    end: int
    offset: int
    header_rows: int = 0  # How many of this part's table rows name the columns. The ruler line is no row.
    repeated: bool = False  # An earlier chunk has this text too.


def stored_parts(rows: list[list[Any]]) -> tuple[Part, ...]:
    return tuple(Part(Kind(kind), *rest) for kind, *rest in rows)
