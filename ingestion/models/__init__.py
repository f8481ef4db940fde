from ingestion.models.collections import ChunkingRule, Collection, Membership
from ingestion.models.content import Chunk, ChunkSet, Page, PageScan, StoredBlock
from ingestion.models.documents import Document, Status, Version
from ingestion.models.index import Abbreviation, Embedder, Embedding, Posting

__all__ = [
    "Abbreviation",
    "Chunk",
    "ChunkSet",
    "ChunkingRule",
    "Collection",
    "Document",
    "Embedder",
    "Embedding",
    "Membership",
    "Page",
    "PageScan",
    "Posting",
    "Status",
    "StoredBlock",
    "Version",
]
