"""What an agent gets goes on to its model, and so is masked as a prompt is."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User

from foundation.privacy.known import Excerpt
from foundation.privacy.masking import Masker
from ingestion.corpus.access import collections_trusting
from ingestion.models import Chunk, Document
from ingestion.viewer.page_text import Pages
from retrieval.lookup import Stretch, excerpts_behind, passages_at
from retrieval.passages import ChunkKey

MASKED = (
    "Marks like [NAME_1] stand for personal data, and hold for this result only. The owner of a collection "
    "can trust this key with that data, on its Sharing page."
)
_OUR_OWN = {
    "id",
    "conversation",
    "chunk_id",
    "document_id",
    "url",
    "status",
    "kind",
    "date",
    "as_of",
    "verdict",
}

Result = dict[str, Any]


def guarded(user: User, result: Result) -> Result:
    """Unchanged if the key is trusted with all the documents that it draws on."""
    documents = Document.objects.filter(id__in=set(_values(result, "document_id")))
    if not documents.exclude(collection__in=collections_trusting(user)).exists():
        return result
    masker = Masker()
    for excerpt in _excerpts(result):
        masker.known.study(excerpt)
    texts = list(dict.fromkeys(_texts(result)))
    masked = _replaced(result, dict(zip(texts, masker.mask(texts), strict=True)))
    return result if masked == result else masked | {"masking": MASKED}


def _excerpts(result: Result) -> Iterator[Excerpt]:
    chunks = Chunk.objects.filter(id__in=set(_values(result, "chunk_id"))).values_list(
        "chunk_set", "position"
    )
    yield from excerpts_behind(passages_at([ChunkKey(*key) for key in chunks]).values())
    if "page_count" in result and not result["printed"]:  # Such a part may start below its table's header.
        for chunk_set in Document.objects.filter(id=result["document_id"]).values_list(
            "chunk_set", flat=True
        ):
            yield from excerpts_behind([Stretch(chunk_set, Pages.span_of_part(result["page"]))])


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from (leaf for name, item in value.items() for leaf in _leaves(item, name))
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in _leaves(item, key))
    else:
        yield key, value


def _values(result: Result, wanted: str) -> Iterator[Any]:
    return (value for key, value in _leaves(result) if key == wanted)


def _texts(result: Result) -> Iterator[str]:
    return (value for key, value in _leaves(result) if isinstance(value, str) and key not in _OUR_OWN)


def _replaced(value: Any, masked: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in _OUR_OWN else _replaced(item, masked) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, masked) for item in value]
    return masked[value] if isinstance(value, str) else value
