from django import template

from ingestion.corpus.listing import AtLeast

register = template.Library()


@register.filter
def tally(count: int) -> str:
    return f"{count:,}+" if isinstance(count, AtLeast) else f"{count:,}"
