from typing import Any

from django import template
from django.contrib.auth.models import User

from ingestion.models import Collection
from operations import dead_letters
from operations.overview import overview
from operations.rebuilds.changes import visible_rebuilds
from sources.state import SOURCE_STATES

LISTED = 4
register = template.Library()


@register.inclusion_tag("operations/overview.html")
def corpus_overview(user: User) -> dict[str, Any]:
    state = overview(user)
    moving = Collection.objects.filter(trashed_at=None, next_embedder__isnull=False)
    return {
        "overview": state,
        "queues": {name.replace("_", "-").capitalize(): queue for name, queue in state.queues.items()},
        "sources": {
            label: state.sources[name] for name, label in SOURCE_STATES.items() if name in state.sources
        },
        "failure_percent": 100 * state.failure_rate,
        "letters": dead_letters.standing().select_related("version")[:LISTED],
        "rebuilds": visible_rebuilds()[:LISTED],
        "moving": moving.select_related("next_embedder")[:LISTED],
    }
