"""Finds the documents that questions name."""

import unicodedata
from collections import defaultdict
from pathlib import PureWindowsPath
from typing import NamedTuple
from uuid import UUID

from evaluation.errors import InvalidQuestions, UnknownDocument
from evaluation.golden.cases import Case, Place
from evaluation.golden.entries import Entry, EvidenceEntry
from ingestion.models import Collection


class Named(NamedTuple):
    id: UUID
    name: str
    key: str
    page_count: int | None
    chunk_set: int | None


class Names:
    """A collection's documents by id, key and name, read once for any number of questions."""

    def __init__(self, collection: Collection) -> None:
        rows = collection.documents.filter(trashed_at=None).values_list(
            "id", "name", "key", "version__page_count", "chunk_set"
        )
        self._exact: dict[str, set[Named]] = defaultdict(set)
        self._loose: dict[str, set[Named]] = defaultdict(set)
        for document in map(Named._make, rows):
            for name in filter(None, [str(document.id), document.name, document.key]):
                self._exact[name].add(document)
            for name in (document.name, PureWindowsPath(document.name).stem):
                self._loose[_folded(name)].add(document)

    def find(self, name: str) -> Named:
        """As it is written or, failing that, whatever its case, folder or extension."""
        found = self._exact.get(name) or self._loose.get(_folded(name))
        if not found:
            raise UnknownDocument(f"The collection has no document named “{name[:255]}”.")
        if len(found) > 1:
            ids = ", ".join(sorted(str(document.id) for document in found)[:5])
            raise InvalidQuestions(f"Several documents are named “{name}”. Give one of their ids: {ids}.")
        return next(iter(found))

    def name_of(self, document_id: UUID) -> str:
        """Its name, unless another document has the same."""
        name = self.find(str(document_id)).name
        return name if len(self._exact[name]) == 1 else str(document_id)

    def case_of(self, entry: Entry) -> Case:
        return Case(
            question=entry.question,
            answers=entry.answers,  # type: ignore[arg-type]
            evidence=[self._place(evidence) for evidence in entry.evidence],
            within=self.find(entry.within).id if entry.within else None,
            filters=entry.filters.model_dump(mode="json", exclude_defaults=True) if entry.filters else {},
            kind=entry.kind or "",
        )

    def _place(self, evidence: EvidenceEntry) -> Place:
        document = self.find(evidence.document)
        if evidence.page and document.chunk_set:
            _check_page(document.name, document.page_count, evidence.page)
        return Place(
            document_id=document.id, document=document.name, page=evidence.page, text=evidence.text or ""
        )


def _check_page(name: str, page_count: int | None, page: int) -> None:
    """A page that does not exist would count as a miss in every run."""
    if not page_count:
        raise InvalidQuestions(f"“{name}” has no pages. Give a quote from it instead.")
    if page > page_count:
        raise InvalidQuestions(f"“{name}” has no page {page}: its last is {page_count}.")


def _folded(name: str) -> str:
    """This kind of path takes either slash."""
    return unicodedata.normalize("NFKC", PureWindowsPath(name).name).casefold()
