from ingestion.models.audit import AuditEntry
from ingestion.models.collections import ChunkingRule, Collection, Membership
from ingestion.models.content import Chunk, ChunkSet, Page, PageScan, StoredBlock, StoredTable
from ingestion.models.documents import Document, Status, Version
from ingestion.models.index import Embedder, Embedding, Posting
from ingestion.models.relations import Duplicate, Fingerprint, Link

__all__ = [
    "AuditEntry",
    "Chunk",
    "ChunkSet",
    "ChunkingRule",
    "Collection",
    "Document",
    "Duplicate",
    "Embedder",
    "Embedding",
    "Fingerprint",
    "Link",
    "Membership",
    "Page",
    "PageScan",
    "Posting",
    "Status",
    "StoredBlock",
    "StoredTable",
    "Version",
]
