"""From a reading to all that publishing writes. This is the slow part, so it runs in a child."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ingestion.index.names import OPENING_CHARACTERS
from ingestion.index.postings import Postings, postings_of
from ingestion.index.terms import terms_of
from ingestion.index.texts import keyword_text
from ingestion.tables.finding import tables_in
from ingestion.text.blocks import Block, Kind
from ingestion.text.chunking import ChunkSize, Piece, chunk
from ingestion.text.language import detect_language, detect_table_language

LANGUAGE_SAMPLES = 24
SHORTEST_SAMPLE = 80  # Characters. Less than this says little about a chunk's language.
MINOR_LANGUAGE = 0.1
LONGEST_GUESSED_TITLE = 150


class PackedTable(NamedTuple):
    """The fields of a `StoredTable`."""

    start: int
    end: int
    column_names: list[str]
    data: bytes


@dataclass(frozen=True)
class Prepared:
    pieces: list[Piece]
    piece_languages: list[str]
    contexts: list[str]
    postings: Postings
    languages: list[str]  # The main one first.
    opening: str
    first_heading: str
    notes: list[str]
    tables: list[PackedTable]


def prepare(blocks: list[Block], size: ChunkSize, contexts: list[str] | None = None) -> Prepared:
    chunking = chunk(blocks, size)
    pieces = chunking.pieces
    contexts = contexts or [""] * len(pieces)
    languages = _languages_of(pieces)
    postings = postings_of(
        terms_of(keyword_text(piece.section, piece.text, context), language)
        for piece, context, language in zip(pieces, contexts, languages, strict=True)
    )
    opening = "\n".join(block.text[:OPENING_CHARACTERS] for block in blocks[:100])[:OPENING_CHARACTERS]
    main = _main_languages(pieces, languages)
    return Prepared(
        pieces,
        languages,
        contexts,
        postings,
        main,
        opening,
        _first_heading(blocks),
        chunking.notes,
        _packed_tables(blocks, pieces, main),
    )


def _packed_tables(blocks: list[Block], pieces: list[Piece], languages: list[str]) -> list[PackedTable]:
    own = ([part for part in piece.parts if not part.repeated] or piece.parts for piece in pieces)
    chunk_starts = [parts[0].offset for parts in own]
    return [
        PackedTable(
            int(table.starts[0]), int(table.ends[-1]), [c.name for c in table.columns], table.packed()
        )
        for table in tables_in(blocks, chunk_starts, "".join(languages[:1]))
    ]


def _languages_of(pieces: list[Piece]) -> list[str]:
    """Each chunk's language. They are told one by one only if samples of the document disagree."""
    samples = pieces[:: len(pieces) // LANGUAGE_SAMPLES + 1]
    main = detect_language("\n".join(piece.text[:300] for piece in samples))
    if not main and (
        tables := [
            p.text[part.start : part.end] for p in samples for part in p.parts if part.kind is Kind.TABLE
        ]
    ):
        main = detect_table_language("\n".join(tables))
    if {_language_of(piece) for piece in samples} <= {main, ""}:
        return [main] * len(pieces)
    found = [_language_of(piece) or main for piece in pieces]
    # A list of names or codes now and then passes for some language.
    real = _main_languages(pieces, found, share=0.02)
    return [language if language in real else main for language in found]


def _language_of(piece: Piece) -> str:
    prose = " ".join(piece.text[part.start : part.end] for part in piece.parts if part.kind is Kind.PARAGRAPH)
    return detect_language(prose) if len(prose.encode()) >= SHORTEST_SAMPLE else ""


def _main_languages(pieces: list[Piece], languages: list[str], share: float = MINOR_LANGUAGE) -> list[str]:
    sizes: Counter[str] = Counter()
    for piece, language in zip(pieces, languages, strict=True):
        sizes[language] += len(piece.text)
    return [language for language, size in sizes.most_common() if language and size >= share * sizes.total()]


def _first_heading(blocks: list[Block]) -> str:
    """A heading that opens the file is its title, unless it only names a sheet or an attachment."""
    first = blocks[0]
    is_title = first.kind is Kind.HEADING and not (first.place.sheet or first.place.member)
    return first.text if is_title and len(first.text) <= LONGEST_GUESSED_TITLE else ""
