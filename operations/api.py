"""What the admin's pages do, for superusers' keys."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Query, Router, Status

from foundation.alerts.models import Alert
from foundation.api import ApiRequest, Listing, Paging
from foundation.errors import Forbidden
from ingestion.corpus.access import collection_for
from operations import dead_letters, doctor, queue
from operations.dead_letters import runner
from operations.models import Rebuild
from operations.overview import Overview, overview
from operations.rebuilds import changes
from operations.schemas import AlertOut, ChunkingIn, DeadLetterOut, EmbedderIn, FindingOut, JobOut, RebuildOut

router = Router(tags=["Operations"])


def _administrator(request: ApiRequest) -> User:
    if not request.auth.is_superuser:
        raise Forbidden("This call is for administrators. “apikey USER --admin” makes such a key.")
    return request.auth


def _listing(request: ApiRequest, rows: QuerySet, paging: Paging) -> dict[str, Any]:
    _administrator(request)
    return {"items": list(rows[paging.rows]), "count": rows.count()}


@router.get("/overview", response=Overview)
def get_overview(request: ApiRequest) -> Overview:
    return overview(_administrator(request))


@router.get("/alerts", response=Listing[AlertOut])
def list_alerts(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    return _listing(request, Alert.objects.all(), paging)


@router.get("/jobs", response=Listing[JobOut])
def list_jobs(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    return _listing(request, queue.open_jobs(), paging)


@router.post("/jobs/{int:job_id}/cancel", response={204: None})
def cancel_job(request: ApiRequest, job_id: int) -> Status:
    _administrator(request)
    runner.cancel(job_id)
    return Status(204, None)


@router.get("/dead-letters", response=Listing[DeadLetterOut])
def list_dead_letters(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    return _listing(request, dead_letters.standing().select_related("version"), paging)


@router.post("/dead-letters/{int:letter_id}/retry", response={204: None})
def retry_dead_letter(request: ApiRequest, letter_id: int) -> Status:
    _administrator(request)
    dead_letters.retry(dead_letters.with_id(letter_id))
    return Status(204, None)


@router.delete("/dead-letters/{int:letter_id}", response={204: None})
def dismiss_dead_letter(request: ApiRequest, letter_id: int) -> Status:
    _administrator(request)
    dead_letters.dismiss(dead_letters.with_id(letter_id))
    return Status(204, None)


@router.post("/collections/{uuid:collection_id}/embedder", response={202: RebuildOut})
def change_embedder(request: ApiRequest, collection_id: UUID, body: EmbedderIn) -> Status:
    collection, user = collection_for(request.auth, collection_id), _administrator(request)
    return Status(
        202, changes.change_embedder(collection, body.model, body.multilingual, user, body.late_chunking)
    )


@router.post("/collections/{uuid:collection_id}/chunking", response={202: RebuildOut})
def change_chunking(request: ApiRequest, collection_id: UUID, body: ChunkingIn) -> Status:
    collection, user = collection_for(request.auth, collection_id), _administrator(request)
    return Status(202, changes.change_chunking(collection, [rule.model_dump() for rule in body.rules], user))


@router.get("/rebuilds", response=Listing[RebuildOut])
def list_rebuilds(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    return _listing(request, changes.visible_rebuilds(), paging)


@router.get("/rebuilds/{int:rebuild_id}", response=RebuildOut)
def get_rebuild(request: ApiRequest, rebuild_id: int) -> Rebuild:
    _administrator(request)
    return changes.rebuild_with(rebuild_id)


@router.post("/rebuilds/{int:rebuild_id}/rollback", response={202: RebuildOut})
def roll_back(request: ApiRequest, rebuild_id: int) -> Status:
    """Returns the rebuild that goes back, or this one if the collection had not switched yet."""
    user = _administrator(request)
    return Status(202, changes.roll_back(changes.rebuild_with(rebuild_id), user))


@router.get("/doctor", response=Listing[FindingOut])
def examine(request: ApiRequest) -> dict[str, Any]:
    """Reads every original, so it is slow on a large corpus."""
    return _findings(request, repair=False)


@router.post("/doctor/repair", response=Listing[FindingOut])
def repair(request: ApiRequest) -> dict[str, Any]:
    return _findings(request, repair=True)


def _findings(request: ApiRequest, repair: bool) -> dict[str, Any]:
    _administrator(request)
    findings = list(doctor.examine(repair))
    return {"items": findings, "count": len(findings)}
