from django import template

from ingestion.viewer.locations import source_url
from retrieval.passages import Passage
from retrieval.views.snippets import plain_lines

register = template.Library()
register.filter("excerpt", plain_lines)


@register.filter
def address(passage: Passage) -> str:
    return source_url(passage.chunk_set_id, *passage.span)
