from django import template

from evaluation.access import live_questions
from ingestion.models import Collection

register = template.Library()


@register.filter
def awaiting_approval(collection: Collection) -> int:
    return live_questions().filter(collection=collection, approved=False).count()
