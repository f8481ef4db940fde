"""Page images for the viewer. They are drawn on request, so none outlives its document."""

import functools

from django.conf import settings

from foundation.database.connection import release_connection
from foundation.errors import NotFound
from ingestion.corpus.originals import original_path
from ingestion.models import ChunkSet
from ingestion.pipeline import page_steps
from ingestion.sandbox.pool import Children

DRAWING_SECONDS = 60


@functools.cache
def _painters() -> Children:
    return Children(settings.CORES)


def page_image(chunk_set: ChunkSet, number: int) -> bytes:
    page = chunk_set.pages.filter(number=number).first()
    if page is None:
        raise NotFound(f"This document has no page {number}.")
    # Nobody knows what personal data stands on a page that could not be read.
    blackouts = [(0, 0, 1, 1)] if chunk_set.redacted and page.route == "failed" else page.blackouts
    version = chunk_set.version
    release_connection()
    with original_path(version, again_soon=True) as path:
        return _painters().run(DRAWING_SECONDS, page_steps.draw_page, path, number, page.angle, blackouts)
