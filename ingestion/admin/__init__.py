"""Collections, documents and the audit log. Staff see and change here only what they may in the portal."""

from ingestion.admin import audit, collections, documents  # noqa: F401
from ingestion.admin.deleting import SummaryOnDelete

__all__ = ["SummaryOnDelete"]
