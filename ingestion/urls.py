from django.urls import path

from ingestion.views import collections, document_list, documents, review, sources

urlpatterns = [
    path("collections", collections.index, name="collections"),
    path("collections/<uuid:collection_id>", document_list.show, name="collection"),
    path("collections/<uuid:collection_id>/upload", document_list.add, name="upload"),
    path("collections/<uuid:collection_id>/settings", collections.settings, name="collection_settings"),
    path("collections/<uuid:collection_id>/sharing", collections.sharing, name="sharing"),
    path("collections/<uuid:collection_id>/sharing/<int:membership_id>", collections.unshare, name="unshare"),
    path("collections/<uuid:collection_id>/delete", collections.delete, name="delete_collection"),
    path("documents/<uuid:document_id>", documents.show, name="document"),
    path("documents/<uuid:document_id>/metadata", documents.edit, name="edit_document"),
    path("documents/<uuid:document_id>/log", documents.log, name="document_log"),
    path("documents/<uuid:document_id>/file", documents.download, name="download_document"),
    path("documents/<uuid:document_id>/retry", documents.retry, name="retry_document"),
    path("documents/<uuid:document_id>/delete", documents.delete, name="delete_document"),
    path("sources/<int:chunk_set_id>", sources.show, name="source"),
    path("sources/<int:chunk_set_id>/pages/<int:number>", sources.image, name="page_image"),
    path("sources/<int:chunk_set_id>/file", sources.download, name="download_source"),
    path("review", review.queue, name="review_queue"),
    path("review/<int:scan_id>", review.page, name="review_page"),
]
