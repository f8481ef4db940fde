from django.urls import path

from ingestion.viewer import views
from ingestion.views import (
    collections,
    document_list,
    documents,
    duplicates,
    in_force,
    keys,
    review,
    selection,
    trash,
    versions,
)

urlpatterns = [
    path("collections", collections.index, name="collections"),
    path("collections/sample", collections.sample, name="add_sample"),
    path("collections/<uuid:collection_id>", document_list.show, name="collection"),
    path("collections/<uuid:collection_id>/upload", document_list.add, name="upload"),
    path("collections/<uuid:collection_id>/selection", selection.act, name="selection"),
    path("collections/<uuid:collection_id>/settings", collections.settings, name="collection_settings"),
    path("collections/<uuid:collection_id>/sharing", collections.sharing, name="sharing"),
    path("collections/<uuid:collection_id>/sharing/<int:membership_id>", collections.unshare, name="unshare"),
    path("collections/<uuid:collection_id>/delete", trash.put_collection, name="delete_collection"),
    path("collections/<uuid:collection_id>/activity", collections.activity, name="activity"),
    path("documents/<uuid:document_id>", documents.show, name="document"),
    path("documents/<uuid:document_id>/metadata", documents.edit, name="edit_document"),
    path("documents/<uuid:document_id>/log", documents.log, name="document_log"),
    path("documents/<uuid:document_id>/file", documents.download, name="download_document"),
    path("documents/<uuid:document_id>/retry", documents.retry, name="retry_document"),
    path("documents/<uuid:document_id>/discard", documents.discard, name="discard_failure"),
    path("documents/<uuid:document_id>/delete", trash.put_document, name="delete_document"),
    path("documents/<uuid:document_id>/versions", versions.index, name="versions"),
    path(
        "documents/<uuid:document_id>/versions/<int:number>/file", versions.download, name="download_version"
    ),
    path("documents/<uuid:document_id>/in-force", in_force.edit, name="in_force"),
    path("documents/<uuid:document_id>/links", in_force.link, name="link"),
    path("documents/<uuid:document_id>/links/<int:link_id>", in_force.unlink, name="unlink"),
    path("sources/<int:chunk_set_id>", views.show, name="viewer"),
    path("sources/<int:chunk_set_id>/pages/<int:number>", views.image, name="page_image"),
    path("sources/<int:chunk_set_id>/file", views.download, name="download_viewed"),
    path("keys", keys.index, name="keys"),
    path("keys/<int:key_id>/revoke", keys.revoke, name="revoke_key"),
    path("review", review.queue, name="review_queue"),
    path("review/<int:scan_id>", review.page, name="review_page"),
    path("duplicates", duplicates.index, name="duplicates"),
    path("duplicates/<int:duplicate_id>", duplicates.show, name="duplicate"),
    path("trash", trash.index, name="trash"),
    path(
        "trash/documents/<uuid:trashed_document_id>/restore", trash.restore_document, name="restore_document"
    ),
    path("trash/documents/<uuid:trashed_document_id>/delete", trash.purge_document, name="purge_document"),
    path(
        "trash/collections/<uuid:trashed_collection_id>/restore",
        trash.restore_collection,
        name="restore_collection",
    ),
    path(
        "trash/collections/<uuid:trashed_collection_id>/delete",
        trash.purge_collection,
        name="purge_collection",
    ),
]
