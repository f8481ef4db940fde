"""The rebuild for a new embedder. The backfill does the work and the switch; this starts and follows it."""

import re
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from foundation import jobs
from foundation.errors import Conflict, FootnoteError, InvalidRequest
from foundation.inference.runtime import LATE, embed_query
from foundation.inference.store import ModelUnavailable
from foundation.remote_models.permission import permitted
from ingestion.index import backfill, embedders, vectors
from ingestion.models import Collection, Embedder
from operations.models import Rebuild

_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


class ModelRefused(FootnoteError):
    code = ModelUnavailable.code


class Choice(NamedTuple):
    name: str
    multilingual: bool
    chosen: bool  # By an administrator. Otherwise the collection follows the settings.

    def __str__(self) -> str:
        remarks = [
            "multilingual" if self.multilingual else "English",
            *["late chunking"] * self.name.startswith(LATE),
            *["from the settings"] * (not self.chosen),
        ]
        return f"{self.name.removeprefix(LATE)} ({', '.join(remarks)})"

    def is_model(self, embedder: Embedder | None) -> bool:
        return embedder is not None and (embedder.name, embedder.multilingual) == self[:2]


def choice_of(collection: Collection) -> Choice:
    if collection.embedder is None:
        return from_settings(collection, for_foreign_text=False)
    return Choice(collection.embedder.name, collection.embedder.multilingual, collection.embedder_is_chosen)


def from_settings(collection: Collection, for_foreign_text: bool) -> Choice:
    return Choice(*embedders.in_settings(collection, for_foreign_text), chosen=False)


def chosen(name: str, multilingual: bool, late_chunking: bool) -> Choice:
    """A folder on the server can be named only by the server's operator, in the settings."""
    is_on_hub = _HUB_NAME.fullmatch(name) and not Path(name).exists()
    if not is_on_hub and name not in (settings.EMBEDDER, settings.MULTILINGUAL_EMBEDDER):
        raise InvalidRequest(
            "Name a model as Hugging Face does, such as intfloat/e5-small-v2. For a model in a folder, "
            "set RAG_EMBEDDER."
        )
    return Choice(
        LATE * late_chunking + name, multilingual or name == settings.MULTILINGUAL_EMBEDDER, chosen=True
    )


def prepare(rebuild: Rebuild) -> None:
    """Whoever asked is waiting for a verdict, so a model that does not load is not tried again."""
    name = Choice(**rebuild.after).name
    try:
        with permitted(rebuild.collection.allow_llm, in_background=True):
            vectors.try_out(name)
            embed_query(name, "Ready?")
    except ModelUnavailable as error:
        hint = " Late chunking takes only a model that pools by the mean." if name.startswith(LATE) else ""
        raise ModelRefused(error.message + hint) from error


def begin(rebuild: Rebuild) -> None:
    after, collection = Choice(**rebuild.after), rebuild.collection
    collection.embedder_is_chosen = after.chosen
    collection.save(update_fields=["embedder_is_chosen"])
    backfill.begin_move(collection, embedders.embedder_named(after.name, after.multilingual))


def advance(rebuild: Rebuild) -> bool:
    after, collection = Choice(**rebuild.after), rebuild.collection
    embedders.finish_move(collection)  # The last document may have been deleted, and not embedded.
    rebuild.error = ""
    rebuild.documents = rebuild.documents_done = embedders.live_sets(collection).count()
    if after.is_model(collection.embedder):
        return True
    if not (collection.next_embedder and after.is_model(collection.next_embedder)):
        raise Conflict(
            "A worker could not load the model, or the collection has moved to a multilingual one."
        )
    is_stuck = not jobs.waiting(jobs.EMBEDDING).exists()
    missing = embedders.sets_without(collection, collection.next_embedder).count()
    rebuild.documents_done = max(rebuild.documents - missing, 0)
    if is_stuck and missing:
        rebuild.error = "Some documents could not be embedded. Retry their dead letters, or roll back."
    return False


def call_off(rebuild: Rebuild) -> bool:
    """Leaves the collection as it was. False if it has switched already."""
    before, after, collection = Choice(**rebuild.before), Choice(**rebuild.after), rebuild.collection
    if rebuild.state != Rebuild.State.PREPARING and after.is_model(collection.embedder):
        return False
    if after.is_model(collection.next_embedder):
        collection.next_embedder = None
    collection.embedder_is_chosen = before.chosen
    collection.save(update_fields=["next_embedder", "embedder_is_chosen"])
    return True
