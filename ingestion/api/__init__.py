"""The API's routes for collections and documents."""

from ninja import Router

from ingestion.api import audit, collections, documents, relations, trash

router = Router()
for part in (collections, documents, relations, trash, audit):
    router.add_router("", part.router)
