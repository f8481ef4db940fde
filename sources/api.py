"""The API's routes for sources. They reach the server's disk and network, so they are for superusers."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.forms import model_to_dict
from ninja import Query, Router, Status

from foundation.api import ApiRequest, Listing, Paging, storable
from foundation.errors import Forbidden, InvalidRequest, NotFound
from sources import managing
from sources.forms import SourceForm
from sources.models import Source
from sources.schemas import Confirmation, FileOut, SourceChange, SourceIn, SourceOut
from sources.state import FILE_STATES, files_with_state, sources_with_state

router = Router(tags=["Sources"])


def _sources_for(user: User) -> QuerySet[Source]:
    if not user.is_superuser:
        raise Forbidden("Only administrators manage sources.")
    return sources_with_state()


def _source_for(user: User, source_id: UUID) -> Source:
    if source := user.is_superuser and _sources_for(user).filter(id=source_id).first():
        return source
    raise NotFound("There is no such source, or you are not an administrator.")


@transaction.atomic
def _save(user: User, source: Source, body: SourceChange) -> Source:
    given: dict[str, Any] = body.model_dump(exclude_unset=True)
    secret = storable(body.secret.get_secret_value())
    secret_fields = {"secret": secret, "forget_secret": "secret" in given and not secret}
    form = SourceForm(model_to_dict(source) | given | secret_fields, instance=source)
    if not form.is_valid():
        raise InvalidRequest(" ".join(f"{name}: {' '.join(map(str, f))}" for name, f in form.errors.items()))
    return _source_for(user, managing.save_source(form, user).id)


@router.post("/sources", response={201: SourceOut})
def add_source(request: ApiRequest, body: SourceIn) -> Status[Source]:
    """Its first sync starts at once."""
    _sources_for(request.auth)
    return Status(201, _save(request.auth, Source(), body))


@router.get("/sources", response=Listing[SourceOut])
def list_sources(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    sources = _sources_for(request.auth)
    return {"items": list(sources[paging.rows]), "count": sources.count()}


@router.get("/sources/{uuid:source_id}", response=SourceOut)
def get_source(request: ApiRequest, source_id: UUID) -> Source:
    return _source_for(request.auth, source_id)


@router.patch("/sources/{uuid:source_id}", response=SourceOut)
def change_source(request: ApiRequest, source_id: UUID, body: SourceChange) -> Source:
    """Changes the settings that are given, and syncs."""
    return _save(request.auth, _source_for(request.auth, source_id), body)


@router.delete("/sources/{uuid:source_id}", response={204: None})
def remove_source(request: ApiRequest, source_id: UUID, trash_documents: bool = False) -> Status[None]:
    """Its documents stay, unless you ask for them to go to the trash."""
    managing.delete_source(_source_for(request.auth, source_id), request.auth, trash_documents)
    return Status(204, None)


@router.post("/sources/{uuid:source_id}/sync", response={202: SourceOut})
def sync_source(request: ApiRequest, source_id: UUID) -> Status[Source]:
    """The sync is over once `state` is neither `queued` nor `syncing`."""
    managing.request_sync(_source_for(request.auth, source_id))
    return Status(202, _source_for(request.auth, source_id))


@router.post("/sources/{uuid:source_id}/confirm", response={202: SourceOut})
def confirm_withdrawal(request: ApiRequest, source_id: UUID, body: Confirmation) -> Status[Source]:
    """Confirms that the missing files of an unreachable or shrunken source are gone."""
    managing.confirm_withdrawal(_source_for(request.auth, source_id), request.auth, body.count)
    return Status(202, _source_for(request.auth, source_id))


@router.get("/sources/{uuid:source_id}/files", response=Listing[FileOut])
def list_files(
    request: ApiRequest, source_id: UUID, paging: Query[Paging], state: str = ""
) -> dict[str, Any]:
    files = files_with_state().filter(source=_source_for(request.auth, source_id))
    if state and state not in FILE_STATES:
        raise InvalidRequest(f"A state is one of {', '.join(FILE_STATES)}.")
    files = files.filter(state=state) if state else files
    return {"items": list(files[paging.rows]), "count": files.count()}


@router.post("/sources/{uuid:source_id}/files/{int:file_id}/take", response={202: SourceOut})
def take_file_again(request: ApiRequest, source_id: UUID, file_id: int) -> Status[Source]:
    """Lets the source overrule a person who removed or replaced this file's document."""
    files = _source_for(request.auth, source_id).files.filter(id=file_id)
    if not files:
        raise NotFound("This source has no such file.")
    managing.take_again(files, request.auth)
    return Status(202, _source_for(request.auth, source_id))
