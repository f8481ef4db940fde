"""The API's routes for passages."""

from uuid import UUID

from ninja import Query, Router

from foundation.admission import searches
from foundation.api import ApiRequest, Listing, Paging
from foundation.database.connection import snapshot
from ingestion.corpus import access
from retrieval.lookup import passages_of
from retrieval.schemas import PassageOut, SearchIn, SearchOut, passage_out
from retrieval.scope import scope_for
from retrieval.search import search

router = Router(tags=["Search"])


@router.post("/search", response=SearchOut)
def search_passages(request: ApiRequest, body: SearchIn) -> SearchOut:
    """Passages, best first."""
    scope = scope_for(request.auth, body.collections or (), body.filters, body.as_of)
    with searches.turn():
        results = search(scope, body.query, body.limit)
    passages = [passage_out(request, passage) for passage in results.passages]
    return SearchOut(passages=passages, notice=results.notice or None)


@router.get("/documents/{uuid:document_id}/chunks", response=Listing[PassageOut])
def list_chunks(request: ApiRequest, document_id: UUID, paging: Query[Paging]) -> Listing[PassageOut]:
    with snapshot():  # A replacement removes the chunks.
        chunk_set = access.live_chunk_set(request.auth, access.document_for(request.auth, document_id))
        passages = passages_of(chunk_set.id, range(chunk_set.chunk_count)[paging.rows])
    return Listing(items=[passage_out(request, passage) for passage in passages], count=chunk_set.chunk_count)
