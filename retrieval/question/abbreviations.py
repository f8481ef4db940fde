"""What a question's short forms stand for, by the documents in scope alone."""

from collections import Counter

from ingestion.index.abbreviations import short_form
from ingestion.models import Abbreviation
from retrieval.question.query import Query, subject_words
from retrieval.scope import Scope

DEFINITIONS_READ = 200


def spelled_out(scope: Scope, query: Query) -> list[str]:
    """What the question's abbreviations most often stand for."""
    words = subject_words(query.text)
    # In a question typed without capitals, any short word may be one.
    shorts = {
        short_form(w) for w in words if sum(map(str.isupper, w)) > 1 or (query.text.islower() and len(w) < 6)
    }
    if not shorts:
        return []
    definitions = Abbreviation.objects.filter(
        short__in=shorts, chunk_set__in=scope.documents.values("chunk_set")
    )
    counts = Counter(
        (short, long.casefold())
        for short, long in definitions.values_list("short", "long")[:DEFINITIONS_READ]
    )
    commonest = dict(pair for pair, _ in reversed(counts.most_common()))
    return [long for long in commonest.values() if long not in query.text.casefold()]
