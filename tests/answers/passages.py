"""Passages made by the real chunker, with no database."""

import uuid

from answers.claims import Claim, Passed
from answers.gate.checking import Gate
from ingestion.text.blocks import Block, Kind, table_block, text_block
from ingestion.text.chunking import ChunkSize, chunk
from retrieval.passages import Passage


def blocks_of(*contents):
    """A string is a paragraph, and a list of rows a table."""
    return [
        c if isinstance(c, Block) else text_block(Kind.PARAGRAPH, c) if isinstance(c, str) else table_block(c)
        for c in contents
    ]


def passages_of(*contents, language="en", title="", name="notes.md"):
    document = uuid.uuid4()
    return [
        Passage(
            *(uuid.uuid4(), 1, position, document, document, 1, name, title, None, language),
            *(piece.section, (), piece.text, tuple(piece.parts)),
        )
        for position, piece in enumerate(chunk(blocks_of(*contents), ChunkSize()).pieces)
    ]


def verdict(text, *contents, question="", **details):
    """What the gate says of a sentence that cites the whole of this document."""
    passages = passages_of(*contents, **details)
    gate = Gate(question)
    gate.supply(passages)
    return gate.check(Claim(text, tuple(passages)))


def passes(text, *contents, **details):
    return isinstance(verdict(text, *contents, **details), Passed)
