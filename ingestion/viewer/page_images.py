"""Page images for the viewer. They are drawn on request, so none outlives its document."""

import functools

from django.conf import settings

from foundation.database.connection import release_connection
from foundation.errors import NotFound
from ingestion.corpus.originals import original_path
from ingestion.models import ChunkSet, Page
from ingestion.pipeline import page_steps
from ingestion.sandbox.pool import Children
from ingestion.text.blocks import DOUBTFUL, Box

DRAWING_SECONDS = 60


@functools.cache
def _painters() -> Children:
    return Children(settings.CORES)


def page_image(chunk_set: ChunkSet, number: int, whole: bool) -> bytes:
    """`whole` is for those who may have the original. Others see only the words that redaction cleared."""
    page = chunk_set.pages.filter(number=number).first()
    if page is None:
        raise NotFound(f"This document has no page {number}.")
    version, covers = chunk_set.version, (page.blackouts, None if whole else _cleared(page))
    release_connection()
    with original_path(version, again_soon=True) as path:
        return _painters().run(DRAWING_SECONDS, page_steps.draw_page, path, number, page.angle, *covers)


def _cleared(page: Page) -> list[Box]:
    """A misread word may be a name, and so may whatever lies under words that were typed in."""
    if page.route in ("corrected", "model"):
        return []
    blocks = page.chunk_set.blocks.filter(first_page__lte=page.number, last_page__gte=page.number)
    return [
        tuple(box)
        for words in (block.as_block().words for block in blocks)
        for box in words[(words["page"] == page.number) & (words["confidence"] >= DOUBTFUL)]["box"].tolist()
    ]
