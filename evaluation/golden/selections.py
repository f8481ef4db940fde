"""Turns a stretch of a document into evidence."""

from evaluation.golden.cases import Place
from evaluation.scores.scoring import LONGEST_PASSAGE, bare
from evaluation.scores.searching import passages_holding
from foundation.errors import InvalidRequest
from ingestion.models import ChunkSet, StoredBlock
from ingestion.text.blocks import Kind
from ingestion.text.sentences import sentence_spans
from ingestion.viewer.locations import blocks_between, locate_in

TELLING_LENGTH = 40  # Letters and digits. Fewer may stand in many passages by chance.


def selected_text(chunk_set: ChunkSet, start: int, end: int) -> str:
    if end - start > LONGEST_PASSAGE:
        raise InvalidRequest(
            f"Select at most {LONGEST_PASSAGE:,} characters: the sentence or row that answers."
        )
    return _text(blocks_between(chunk_set.id, start, end), start, end)


def place_at(chunk_set: ChunkSet, start: int, end: int) -> Place:
    """A quote that a chunk of today's document holds, or else its page. A short one gets its sentence or row."""
    document, selected = chunk_set.version.document, selected_text(chunk_set, start, end)
    if not bare(selected):
        raise InvalidRequest("Select the words that answer the question.")
    blocks = blocks_between(chunk_set.id, start, end)
    whole = Place(document_id=document.id, document=document.name)
    places = [whole.model_copy(update={"text": selected})]
    if len(bare(selected)) < TELLING_LENGTH:
        places.insert(0, whole.model_copy(update={"text": _text(blocks, *_widened(blocks, start, end))}))
    if chunk_set.version_id == document.version_id and (page := locate_in(blocks, start, end).page):
        places.append(whole.model_copy(update={"page": page}))
    for place in places:
        if passages_holding([place]):
            return place
    raise InvalidRequest(
        f"No single passage of “{document.name}” holds these words today. Select fewer, in its newest version."
    )


def _text(blocks: list[StoredBlock], start: int, end: int) -> str:
    pieces = (block.text[max(start - block.start, 0) : end - block.start] for block in blocks)
    return " ".join(" ".join(pieces).split())


def _widened(blocks: list[StoredBlock], start: int, end: int) -> tuple[int, int]:
    touched = [
        (block.start + first, block.start + last)
        for block in blocks
        for first, last in _units(block)
        if block.start + first < end and start < block.start + last
    ]
    return touched[0][0], touched[-1][1]


def _units(block: StoredBlock) -> list[tuple[int, int]]:
    """A table's rows, or other text's sentences."""
    if block.kind != Kind.TABLE:
        return list(sentence_spans(block.text))
    ends = [index for index, character in enumerate(block.text + "\n") if character == "\n"]
    return list(zip([0, *(end + 1 for end in ends[:-1])], ends, strict=True))
